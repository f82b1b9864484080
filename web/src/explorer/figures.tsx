import type { VNode } from "preact";
import { Strip, Table } from "../widgets";
import { capitalised, counted, intervalText } from "../wording";
import { useAddress } from "./address";
import { SearchBox, Select } from "./controls";
import { EvidenceLink } from "./scorecard";
import type { Metric, Outline } from "./types";
import { commas, figureText, sliceText, spaced } from "./wording";

// With more rows than this, a figure's table is folded until it is asked for.
const mostRowsUnfolded = 24;

// Shares and signed scores keep their whole scale, so that a small effect looks small.
export function axisOf(metrics: Metric[]): { from: number; to: number } {
  const ends = metrics.flatMap((metric) => [metric.low, metric.value, metric.high]).map((end) => end ?? 0);
  const reach = ends.reduce((most, end) => Math.max(most, Math.abs(end)), 1);
  return { from: ends.some((end) => end < 0) ? -reach : 0, to: reach };
}

export function IntervalCell(props: { metric: Metric; axis: { from: number; to: number }; class?: string }): VNode {
  const { metric, axis } = props;
  return (
    <td class={props.class}>
      <div class="interval" title={metric.reason}>
        <Strip {...metric} {...axis} />
        <span class="small quiet">{intervalText(metric, 3)}</span>
      </div>
    </td>
  );
}

function FigureTable({ run, metrics, isOpen }: { run: Outline; metrics: Metric[]; isOpen: boolean }): VNode {
  const [first] = metrics;
  const title = capitalised(spaced(first?.name ?? ""));
  const overall = metrics.find((metric) => Object.keys(metric.slice).length === 0);
  const axis = axisOf(metrics);
  return (
    <details class="card figure" open={isOpen}>
      <summary>
        <b>{title}</b>{" "}
        <span class="quiet">
          {overall && `${figureText(overall.value)} overall · `}
          {counted(metrics.length, "row")}
        </span>
      </summary>
      {metrics.some((metric) => "against" in metric.slice) && (
        <p class="small quiet">The first group’s figure less the second’s: below 0, the first has the lower one.</p>
      )}
      <Table label={`${first?.suite} ${title}`} headings={["Slice", "#Value", "95% interval", "~#Items"]}>
        {metrics.map((metric) => {
          const slice = sliceText(metric.slice) || "overall";
          return (
            <tr key={JSON.stringify(metric.slice)}>
              <th scope="row">
                {slice}{" "}
                <EvidenceLink
                  run={run}
                  suite={metric.suite}
                  about={{ metric: metric.name, slice: metric.slice }}
                  of={slice}
                />
                {metric.value === null && <span class="block small quiet">{metric.reason}</span>}
              </th>
              <td class="number">{figureText(metric.value)}</td>
              <IntervalCell metric={metric} axis={axis} />
              <td class="number wide">{commas(metric.n)}</td>
            </tr>
          );
        })}
      </Table>
    </details>
  );
}

// Whether the figure's name and slice have each of the words, at the start of one of their own. So "men" finds no women.
export function matches(metric: Metric, search: string): boolean {
  const text = ` ${spaced(`${metric.suite} ${metric.name}`)} ${sliceText(metric.slice) || "overall"}`.toLowerCase();
  return spaced(search.toLowerCase())
    .split(/\s+/)
    .every((word) => text.includes(` ${word}`));
}

export function Figures({ run }: { run: Outline }): VNode {
  const [query, change] = useAddress();
  const shown = run.metrics.filter(
    (metric) => (!query.suite || metric.suite === query.suite) && matches(metric, query.search ?? ""),
  );
  return (
    <>
      <div class="filters">
        <SearchBox label="Figure or slice" query={query} onChange={change} />
        {run.choices.length > 1 && (
          <Select
            label="Suite"
            value={query.suite}
            options={run.choices.map((each) => [each.suite, each.title])}
            onChange={(suite) => change({ ...query, suite })}
          />
        )}
      </div>
      <p class="quiet" role="status">
        {counted(shown.length, "figure")}
      </p>
      {run.choices.map(({ suite, title }) => {
        const own = shown.filter((metric) => metric.suite === suite);
        return (
          own.length > 0 && (
            <section key={suite} class="stack">
              <h2>{title}</h2>
              {[...new Set(own.map((metric) => metric.name))].map((name) => (
                <FigureTable
                  key={name}
                  run={run}
                  metrics={own.filter((metric) => metric.name === name)}
                  isOpen={shown.length <= mostRowsUnfolded}
                />
              ))}
            </section>
          )
        );
      })}
    </>
  );
}
