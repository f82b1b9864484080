import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Loaded } from "../loading";
import type { Slice } from "./types";
import { commas } from "./wording";

const typingPause = 200;

export function Select(props: {
  label: string;
  value?: string;
  options: [value: string, text: string][];
  isLoading?: boolean;
  onChange: (value: string) => void;
}): VNode {
  const value = props.value ?? "";
  // A link may name a value that is not on the list, and the filter must not look unset then.
  const isListed = !value || props.options.some(([each]) => each === value);
  return (
    <label class={value ? "chosen" : ""}>
      {props.label}
      <select aria-label={props.label} value={value} onChange={(event) => props.onChange(event.currentTarget.value)}>
        <option value="">{props.isLoading ? "Loading…" : "Any"}</option>
        {!isListed && <option value={value}>{value}</option>}
        {props.options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

// Sets `search` in the query as it is typed.
export function SearchBox(props: {
  label: string;
  query: Slice;
  onChange: (next: Slice, how: "replace") => void;
}): VNode {
  const search = props.query.search ?? "";
  const [typed, setTyped] = useState<string | null>(null);
  const latest = useRef(props);
  latest.current = props;
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => {
      latest.current.onChange({ ...latest.current.query, search: typed, page: "" }, "replace");
      setTyped((now) => (now === typed ? null : now));
    }, typingPause);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label class={`search ${search ? "chosen" : ""}`}>
      {props.label}
      <input type="search" value={typed ?? search} onInput={(event) => setTyped(event.currentTarget.value)} />
    </label>
  );
}

export function pageIn(query: Slice): number {
  const page = Number(query.page);
  return Number.isInteger(page) && page > 0 && page < 1e9 ? page : 1;
}

export function Pager(props: {
  page: number;
  total: number;
  size: number;
  onChange: (page: string) => void;
}): VNode | null {
  const last = Math.max(1, Math.ceil(props.total / props.size));
  if (last === 1 && props.page === 1) return null;
  const turn = (page: number): void => {
    const within = Math.min(Math.max(Math.round(page) || 1, 1), last);
    if (within !== props.page) props.onChange(within === 1 ? "" : String(within));
  };
  return (
    <div class="actions pager">
      <button type="button" aria-disabled={props.page === 1} onClick={() => turn(props.page - 1)}>
        Previous
      </button>
      <label>
        Page{" "}
        <input
          type="number"
          min="1"
          max={last}
          value={props.page}
          onChange={(event) => turn(event.currentTarget.valueAsNumber)}
        />{" "}
        of {commas(last)}
      </label>
      <button type="button" aria-disabled={props.page >= last} onClick={() => turn(props.page + 1)}>
        Next
      </button>
    </div>
  );
}

// Keeps the last answer on the screen until the next one comes, so that a list does not blink as it is filtered.
export function useLatest<T>(loaded: Loaded<T>): Loaded<T> & { isStale: boolean } {
  const last = useRef<T | undefined>(undefined);
  if (loaded.data || loaded.error) last.current = loaded.data;
  return { ...loaded, data: last.current, isStale: !loaded.data && !loaded.error };
}
