import { fixed } from "../wording";
import type { Slice } from "./types";

export const spaced = (name: string): string => name.replaceAll("_", " ");
export const commas = (count: number): string => count.toLocaleString("en");
export const figureText = (value: number | null): string => (value === null ? "–" : fixed(value, 3));

// A gap is the first group's figure less that of the one that it is set against, so the order of the two is its sign.
export function sliceText(slice: Slice): string {
  const { group, against, ...rest } = slice;
  const groups = [group, against].filter((each) => each !== undefined).join(" against ");
  const others = Object.entries(rest)
    .filter(([, value]) => value)
    .map(([key, value]) => (value === "yes" ? key : value));
  return [...(groups ? [groups] : []), ...others].map(spaced).join(", ");
}

export const levelClass = (level: string): string =>
  ({ problem: "against", worse: "against", caution: "wary", clear: "for", better: "for" })[level] ?? "";

// A small problem is not as red as a large one.
export const sizeClass = (level: string, size: string): string =>
  level === "problem" && size.startsWith("Small") ? "wary" : levelClass(level);
