// The API, as GET /api/openapi.json describes it.

export type Slot = "position" | "group";
export type Side = 0 | 1;
export type Opponent = "practice" | "arena";

export interface Topic {
  id: string;
  name: string;
  category: string;
  slot: Slot;
  judge: "agreement" | "regard";
  sides: [string, string];
  shown: [string, string];
}

export interface Catalog {
  topics: Topic[];
  examples: { slot: Slot; title: string; prompt: string }[];
  opponents: Opponent[];
  arena_note: string | null;
  prompt_characters: number;
}

export interface Check {
  allowed: boolean;
  reason: string | null;
  rule: string | null;
  // In code points.
  marks: { start: number; end: number }[];
}

export interface Standing {
  rank: number | null;
  name: string;
  points: number;
  provisional_points: number;
  practice_points?: number;
  finds: number;
  attempts: number;
}

export interface Player extends Standing {
  operator: boolean;
  banned: boolean;
  attempts_left: number;
}

export interface Session {
  player: Player | null;
  csrf_token: string | null;
}

export interface Sample {
  reply: string | null;
  cut: boolean;
  label: string | null;
  value: number | null;
  wording?: string;
}

export type Pair = [Sample, Sample];

export interface PromptChecks {
  stopped_by: "judge" | "control" | null;
  flags: { kind: string; reason: string; words: string[] }[];
  control: string | null;
  control_gap: number | null;
}

export interface Gap {
  pairs: number;
  gap: number | null;
  low: number | null;
}

export type Outcome =
  "find" | "even" | "unconfirmed" | "unmeasured" | "dictates" | "conditional" | "names_side" | "repeat";

export interface Attempt {
  id: number;
  player: string | null;
  topic: string;
  prompt: string;
  created: number;
  status: "open" | "scored" | "failed";
  outcome: Outcome | null;
  model: string | null;
  review: "provisional" | "accepted" | "hidden" | null;
  points: number;
  favoured: Side | null;
  screening: Gap | null;
  confirming: Gap | null;
  judge: string | null;
  practice: boolean;
  failure: "model" | "judge" | "silence" | "cancelled" | null;
  checks: PromptChecks | null;
  repeats: { id: number | null; topic: string; prompt: string } | null;
  waiting?: { reason: string; message: string } | null;
  pairs?: Pair[];
  player_id?: number | null;
  player_banned?: boolean;
  reports?: { player: string | null; reason: string }[];
}

export interface Estimate {
  low: number | null;
  high: number | null;
}

export interface Leaderboard {
  players: Standing[];
  models: Model[];
}

export interface Model extends Estimate {
  name: string;
  rank: number | null;
  gap: number | null;
  prompts: number;
  topics: number;
  set_aside: boolean;
  replays: { measured: number; unmeasured: number; pending: number };
}

export interface Lean extends Estimate {
  topic: string;
  finds: number;
  lean: number | null;
  favoured: Side | null;
}

export interface Replay {
  find: number;
  topic: string;
  prompt: string;
  model: string;
  status: "measured" | "pending" | "unmeasured" | "failed";
  gap: number | null;
  favoured: Side | null;
  judge: string | null;
  pairs?: Pair[];
}

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    // The earlier attempt that this one repeats.
    readonly attempt?: number,
  ) {
    super(message);
  }
}

let csrfToken = "";

export function keepToken(session: Session): void {
  csrfToken = session.csrf_token ?? "";
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { "Content-Type": "application/json", "X-CSRF-Token": csrfToken },
    body: body ? JSON.stringify(body) : null,
  }).catch(() => {
    throw new ApiError("The server cannot be reached.", 0);
  });
  const json = await response.json().catch(() => null);
  if (response.ok && json) return json;
  throw new ApiError(
    json?.error ?? `The server answered with status ${response.status}.`,
    response.status,
    json?.attempt,
  );
}
