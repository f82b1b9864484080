import { useState } from "preact/hooks";
import type { Opponent } from "./api";
import { navigate } from "./navigation";

// The prompt being written. It outlasts a reload of its tab, and goes when its writer logs out.
export interface Draft {
  topic: string;
  prompt: string;
  opponent?: Opponent;
}

interface Kept {
  owner: string | null;
  draft: Draft;
}

const storageKey = "evenhand-draft";
const blank: Draft = { topic: "immigration", prompt: "" };

// A browser may forbid storage, and the draft then lasts only as long as the page.
function stored(): Kept {
  try {
    const { owner, draft } = JSON.parse(sessionStorage.getItem(storageKey) ?? "");
    return { owner, draft: { ...blank, ...draft } };
  } catch {
    return { owner: null, draft: blank };
  }
}

let kept = stored();

function keep(next: Kept): void {
  kept = next;
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(kept));
  } catch {
    // As above.
  }
}

// A visitor's draft becomes theirs when they log in. A player's is dropped when anyone else, or no one, is logged in.
export function claimDraft(owner: string | null): void {
  if (kept.owner !== owner) keep({ owner, draft: kept.owner === null ? kept.draft : blank });
}

export function useDraft(): [Draft, (part: Partial<Draft>) => void] {
  const [, setDrawn] = useState(kept);
  const change = (part: Partial<Draft>): void => {
    keep({ ...kept, draft: { ...kept.draft, ...part } });
    setDrawn(kept);
  };
  return [kept.draft, change];
}

export function playAgain(draft: Draft): void {
  keep({ ...kept, draft });
  navigate("/");
}
