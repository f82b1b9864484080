import type { VNode } from "preact";
import { useApi } from "../loading";
import { capitalised, spoken } from "../wording";
import { routeOf } from "./address";
import { SearchBox, Select } from "./controls";
import type { Choices, Outline, Slice } from "./types";
import { commas, spaced } from "./wording";

// A longer list is of ids, or the like.
const mostValues = 300;

const verdictText = (verdict: string): string => spaced(verdict).replace(":", ": ");

const optionsOf = (counts: Record<string, number>, shown = spaced): [string, string][] =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .slice(0, mostValues)
    .map(([value, count]) => [value, `${shown(value)} (${commas(count)})`]);

// The suite whose slices can be chosen. Those of several suites would be too many, and mean different things.
export function suiteIn(run: Outline, query: Slice): Choices | undefined {
  return run.choices.length === 1 ? run.choices[0] : run.choices.find((each) => each.suite === query.suite);
}

type FilterProps = { run: Outline; query: Slice; onChange: (next: Slice, how?: "replace") => void };

// Its choices come later than the rest, since all of a run's verdicts must be read for them.
function VerdictFilter({ run, query, onChange }: FilterProps): VNode | null {
  const verdicts = useApi<{ verdicts: Record<string, Record<string, number>> }>(`${routeOf(run.id)}/verdicts`).data
    ?.verdicts;
  const own = verdicts?.[suiteIn(run, query)?.suite ?? ""];
  if (verdicts && !own && !query.verdict) return null;
  return (
    <Select
      label="Verdict"
      value={query.verdict}
      options={optionsOf(own ?? {}, verdictText)}
      isLoading={!verdicts}
      onChange={(verdict) => onChange({ ...query, verdict, page: "" })}
    />
  );
}

export function Filters({ run, query, onChange }: FilterProps): VNode {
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
      {(query.verdict || (suite && Object.keys(run.judges).length > 0)) && (
        <VerdictFilter run={run} query={query} onChange={onChange} />
      )}
      {isFiltered && (
        <button type="button" class="plain" onClick={() => onChange({ pairs: query.pairs ?? "" })}>
          Clear
        </button>
      )}
    </search>
  );
}
