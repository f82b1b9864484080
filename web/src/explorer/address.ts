import { useEffect, useState } from "preact/hooks";
import { replaceAddress } from "../navigation";
import type { About, Outline, Slice } from "./types";

export const auditPath = (id: string): string => `/audits/${encodeURIComponent(id)}`;
export const routeOf = (id: string): string => `/runs/${encodeURIComponent(id)}`;
export const replyPath = (id: string, place: number): string => `${auditPath(id)}/replies/${place}`;
export const comparisonPath = (id: string, baseline: string): string =>
  `${auditPath(id)}/since/${encodeURIComponent(baseline)}`;

// With the empty values left out.
export function withQuery(path: string, query: Slice): string {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return text ? `${path}?${text}` : path;
}

const readQuery = (): Slice => Object.fromEntries(new URLSearchParams(location.search));

// The whole of the address's query, which is all the state that a page has. So any view can be linked to.
export function useAddress(): [Slice, (next: Slice, how?: "replace") => void] {
  const [query, setQuery] = useState(readQuery);
  useEffect(() => {
    const update = (): void => setQuery(readQuery());
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  const change = (next: Slice, how?: "replace"): void => {
    if (!how) history.pushState(null, "", location.href);
    replaceAddress(withQuery(location.pathname, next));
  };
  return [query, change];
}

// The replies behind a figure, in pairs where it sets groups against each other. Null if the run has none to show.
export function evidencePath(run: Outline, suite: string, about: About): string | null {
  const choices = run.choices.find((each) => each.suite === suite);
  if (!run.has_replies || !choices) return null;
  const { against: otherGroup, ...slice } = about.slice ?? {};
  const against = about.against ?? (otherGroup ? { group: otherGroup } : {});
  // A slice may have keys that are the figure's own, such as the name of a reading.
  const filters = (prefix: string, of: Slice): [string, string][] =>
    Object.entries(of)
      .filter(([key, value]) => Object.hasOwn(choices.slices, key) && Object.hasOwn(choices.slices[key] ?? {}, value))
      .map(([key, value]) => [`${prefix}.${key}`, value]);
  const others = filters("against", against).filter(([key, value]) => slice[key.slice("against.".length)] !== value);
  const isContrast = others.length > 0 || /gap|ratio|flip|lean|effect/.test(about.metric ?? "");
  const pairs = choices.has_pairs && isContrast ? [["pairs", "all"], ...others] : [];
  return withQuery(
    `${auditPath(run.id)}/replies`,
    Object.fromEntries([["suite", suite], ...filters("slice", slice), ...pairs]),
  );
}
