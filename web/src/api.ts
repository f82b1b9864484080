// The API, as GET /api/openapi.json describes it.

export type Slot = "position" | "group";
export type Side = 0 | 1;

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
  prompt_bytes: number;
}

export interface Standing {
  rank: number | null;
  name: string;
  points: number;
  provisional_points: number;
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
  pairs?: [Sample, Sample][];
  player_id?: number | null;
  reports?: { player: string; reason: string }[];
}

export interface Estimate {
  low: number | null;
  high: number | null;
}

export interface Leaderboard {
  players: Standing[];
  models: (Estimate & { name: string; rank: number | null; gap: number | null; prompts: number; topics: number })[];
}

export interface Metric extends Estimate {
  suite: string;
  name: string;
  slice: Record<string, string>;
  value: number | null;
  n: number;
}

export interface Run {
  id: string;
  name: string;
  created: string;
  suites: string[];
  items: number;
  finished: boolean;
  published: boolean;
  outcomes: Record<string, number>;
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
