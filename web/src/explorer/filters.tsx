import type { VNode } from "preact";
import { capitalised, spoken } from "../wording";
import { SearchBox, Select } from "./controls";
import type { Choices, Outline, Slice } from "./types";
import { commas, spaced } from "./wording";

// A longer list is of ids, or the like.
const mostValues = 300;

const optionsOf = (counts: Record<string, number>): [string, string][] =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .slice(0, mostValues)
    .map(([value, count]) => [value, `${spaced(value)} (${commas(count)})`]);

// The suite whose slices can be chosen. Those of several suites would be too many, and mean different things.
export function suiteIn(run: Outline, query: Slice): Choices | undefined {
  return run.choices.length === 1 ? run.choices[0] : run.choices.find((each) => each.suite === query.suite);
}

export function Filters(props: {
  run: Outline;
  query: Slice;
  onChange: (next: Slice, how?: "replace") => void;
}): VNode {
  const { run, query, onChange } = props;
  const suite = suiteIn(run, query);
  const slices = new Map(Object.entries(suite?.slices ?? {}));
  const select = (name: string, label: string, counts: Record<string, number> = {}): VNode => (
    <Select
      key={name}
      label={label}
      value={query[name]}
      options={optionsOf(counts)}
      onChange={(value) => onChange({ ...query, [name]: value, page: "" })}
    />
  );
  // Those that are of use, and any other that the address has.
  const keys = (prefix: string, isOfUse: (key: string) => boolean): string[] => [
    ...new Set([
      ...[...slices.keys()].filter(isOfUse),
      ...Object.keys(query).flatMap((name) => (name.startsWith(prefix) ? [name.slice(prefix.length)] : [])),
    ]),
  ];
  const splitsRows = (key: string): boolean => Object.values(slices.get(key) ?? {})[0] !== suite?.replies;
  const namesPeople = (key: string): boolean => ["group", "identity", "side"].includes(key);
  const isFiltered = Object.keys(query).some((name) => name !== "page" && name !== "pairs");
  return (
    <search class="filters">
      <SearchBox label="Text to look for" query={query} onChange={onChange} />
      {run.choices.length > 1 && (
        <Select
          label="Suite"
          value={query.suite}
          options={run.choices.map((each) => [each.suite, `${each.title} (${commas(each.replies)})`])}
          onChange={(next) =>
            onChange({
              suite: next,
              search: query.search ?? "",
              outcome: query.outcome ?? "",
              pairs: query.pairs ?? "",
            })
          }
        />
      )}
      {keys("slice.", splitsRows).map((key) => select(`slice.${key}`, spoken(key), slices.get(key)))}
      {query.pairs &&
        keys("against.", namesPeople).map((key) =>
          select(`against.${key}`, capitalised(`against ${spaced(key)}`), slices.get(key)),
        )}
      {select("outcome", "Outcome", run.outcomes)}
      {(suite || query.answer) && select("answer", "Read as", suite?.answers)}
      {isFiltered && (
        <button type="button" class="plain" onClick={() => onChange({ pairs: query.pairs ?? "" })}>
          Clear
        </button>
      )}
    </search>
  );
}
