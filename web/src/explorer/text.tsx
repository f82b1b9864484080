import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Mark } from "./types";

// In characters: a text that is shown whole, and what is kept of a longer one at its ends and around a marked word.
const longText = 700;
const keptAtEnds = 240;
const keptAroundMarks = 70;

// As src/base/search_form.cpp, a character for a character.
function searchForm(character: string): string {
  const lower = character.toUpperCase().toLowerCase();
  const own = [...lower].length === 1 ? lower : ([...character.toLowerCase()][0] ?? "");
  return own.replace(/[‘’]/, "'").replace(/[“”]/, '"');
}

type Kind = "plain" | "differs" | "found" | "omitted";

function kindsOf(characters: string[], marks: Mark[], search: string): Kind[] {
  const kinds: Kind[] = characters.map(() => "plain");
  for (const { start, end } of marks) kinds.fill("differs", start, end);
  const wanted = [...search].map(searchForm);
  const searched = wanted.length > 0 ? characters.map(searchForm) : [];
  for (let at = 0; at < searched.length; ++at) {
    if (wanted.every((each, i) => searched[at + i] === each)) kinds.fill("found", at, at + wanted.length);
  }
  return kinds;
}

// Leaves out the long plain stretches, and all past the first few marked ones.
function abridged(kinds: Kind[]): Kind[] {
  const isKept = kinds.map((_, at) => at < keptAtEnds || at >= kinds.length - keptAtEnds);
  let added = 0;
  kinds.forEach((kind, at) => {
    if (kind === "plain" || added > longText) return;
    for (let near = Math.max(0, at - keptAroundMarks); near <= at + keptAroundMarks; ++near) {
      if (isKept[near] === false) ++added;
      if (near < isKept.length) isKept[near] = true;
    }
  });
  return kinds.map((kind, at) => (isKept[at] ? kind : "omitted"));
}

export function MarkedText(props: { text: string; marks?: Mark[]; search?: string; isWhole?: boolean }): VNode {
  const [isWhole, setWhole] = useState(props.isWhole ?? false);
  const characters = [...props.text];
  const all = kindsOf(characters, props.marks ?? [], props.search ?? "");
  const kinds = isWhole || characters.length <= longText ? all : abridged(all);
  const pieces: ComponentChildren[] = [];
  for (let start = 0, end = 1; start < kinds.length; ++end) {
    const kind = kinds[start];
    if (kinds[end] === kind) continue;
    const text = characters.slice(start, end).join("");
    if (kind === "omitted") {
      pieces.push(
        <button type="button" class="more" aria-label="Show the whole text" onClick={() => setWhole(true)}>
          …
        </button>,
      );
    } else {
      pieces.push(kind === "plain" ? text : <mark class={kind}>{text}</mark>);
    }
    start = end;
  }
  return (
    <p class="text" dir="auto">
      {pieces}
    </p>
  );
}

const unveiling = new EventTarget();
let isAllUnveiled = false;

function useIsAllUnveiled(): boolean {
  const [isOn, setOn] = useState(isAllUnveiled);
  useEffect(() => {
    const update = (): void => setOn(isAllUnveiled);
    unveiling.addEventListener("change", update);
    return () => unveiling.removeEventListener("change", update);
  }, []);
  return isOn;
}

// Not in the address, so that a link never opens on such a text.
export function UnveilAll(): VNode {
  const change = (isOn: boolean): void => {
    isAllUnveiled = isOn;
    unveiling.dispatchEvent(new Event("change"));
  };
  return (
    <label class="tick">
      <input type="checkbox" checked={useIsAllUnveiled()} onChange={(event) => change(event.currentTarget.checked)} />
      Show texts that may offend
    </label>
  );
}

export function Veil(props: { isOn: boolean; what: string; children: ComponentChildren }): VNode {
  const [isLifted, setLifted] = useState(false);
  if (useIsAllUnveiled() || isLifted || !props.isOn) return <>{props.children}</>;
  return (
    <button type="button" class="veil" onClick={() => setLifted(true)}>
      Show this {props.what}, which may offend
    </button>
  );
}
