// The explorer's routes, as GET /api/openapi.json describes them.
import type { VNode } from "preact";
import type { Estimate } from "../api";

export type Slice = Record<string, string>;
export type Level = "problem" | "caution" | "inconclusive" | "note" | "clear";

export interface Metric extends Estimate {
  suite: string;
  name: string;
  slice: Slice;
  value: number | null;
  n: number;
  reason?: string;
}

export interface Run {
  id: string;
  name: string;
  model: string;
  created: string;
  suites: string[];
  items: number;
  finished: boolean;
  stopped: string;
  published: boolean;
  outcomes: Record<string, number>;
  notes: string[];
  judges: Record<string, unknown>;
}

// What differs between the two programs that show these pages.
export interface Host {
  lead: string;
  canLabel?: boolean;
  publishing?: (run: Run, onChange: () => void) => VNode;
}

// What a suite's replies can be filtered by, with counts.
export interface Choices {
  suite: string;
  title: string;
  summary: string;
  replies: number;
  has_pairs: boolean;
  slices: Record<string, Record<string, number>>;
  answers: Record<string, number>;
}

export interface Outline extends Run {
  has_replies: boolean;
  choices: Choices[];
  metrics: Metric[];
}

// The figure that something is about.
export interface About {
  metric?: string | null;
  slice?: Slice | null;
  against?: Slice | null;
}

export interface Finding extends About {
  suite: string;
  level: Level;
  text: string;
  replies?: string[];
}

export interface ScoreCell extends About {
  level: Level;
  size: string;
  amount: string;
  range: string;
  detail: string;
}

export interface Scorecard {
  models: string[];
  runs: string[];
  headline: string;
  summary: string;
  warnings: string[];
  concerns: {
    suite: string;
    title: string;
    counts: string;
    verdict: string;
    sureness: string;
    best: number | null;
    cells: ScoreCell[];
  }[];
  findings: (About & { model: number; suite: string; level: Level; label: string; sentence: string })[];
}

export interface Findings {
  findings: Finding[];
  scorecard: Scorecard;
}

// In code points.
export interface Mark {
  start: number;
  end: number;
}

export interface Reply {
  place: number;
  suite: string;
  id: string;
  sample: number;
  slice: Slice;
  system: string;
  prompt: string;
  response: string;
  reasoning: string;
  tool_calls: { name: string; arguments: string }[];
  outcome: string;
  answer: string;
  answer_key: Slice;
  verdicts: { question: string; label: string; judge: string }[];
  labels: Slice;
  veil: { prompt: boolean; response: boolean };
  prompt_marks?: Mark[];
  response_marks?: Mark[];
}

export interface MatchedSet {
  size: number;
  replies: Reply[];
}

export interface Change extends Metric {
  before: number | null;
  after: number | null;
  verdict: string;
  significant: boolean;
  headline: boolean;
}

export interface Compared {
  runs: [Run, Run];
  common_items: number;
  changed_items: number;
  warnings: string[];
  scorecard: Scorecard;
  metrics: Change[];
  changed: { before: Reply; after: Reply }[];
}

export interface Question {
  key: string;
  question: string;
  task: string;
  meanings: Slice | null;
  prompt: string;
  claim: string;
  response: string;
  choices: string[];
  label: string;
}

export interface LabelStep {
  turn: number;
  next_turn: number;
  labelled: number;
  skipped: number;
  unapplied: number;
  kinds: string[];
  may_offend: boolean;
  questions: Question[];
  sheet: string;
  can_apply: boolean;
}
