import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { useApi } from "../loading";
import { Link } from "../navigation";
import { Await, Page, Table } from "../widgets";
import { counted, spoken } from "../wording";
import { auditPath, comparisonPath, replyPath, routeOf, useAddress, withQuery } from "./address";
import { Pager, pageIn, SearchBox, useLatest } from "./controls";
import { Answer, Prompt } from "./exchange";
import { axisOf, IntervalCell, matches } from "./figures";
import { titleOf } from "./replies";
import { ScorecardView } from "./scorecard";
import { UnveilAll } from "./text";
import type { Change, Compared, Outline, Reply } from "./types";
import { commas, figureText, levelClass, sliceText, spaced } from "./wording";

const pageSize = 20;
const mostChangesUnfolded = 8;

function Changes({ label, metrics }: { label: string; metrics: Change[] }): VNode {
  return (
    <Table label={label} headings={["Figure", "~#Before", "~#After", "#Change", "~95% interval", "Verdict"]}>
      {metrics.map((metric) => {
        const { to } = axisOf([metric]);
        return (
          <tr key={JSON.stringify([metric.suite, metric.name, metric.slice])}>
            <th scope="row">
              {metric.suite} {spaced(metric.name)} <span class="quiet">{sliceText(metric.slice)}</span>
            </th>
            <td class="number wide">{figureText(metric.before)}</td>
            <td class="number wide">{figureText(metric.after)}</td>
            <td class="number">{figureText(metric.value)}</td>
            <IntervalCell metric={metric} axis={{ from: -to, to }} class="wide" />
            <td>
              <span class={`badge ${levelClass(metric.verdict)}`}>{spoken(metric.verdict)}</span>
            </td>
          </tr>
        );
      })}
    </Table>
  );
}

function tally(metrics: Change[]): string {
  const significant = metrics.filter((metric) => metric.significant);
  const opening = `Of ${counted(metrics.length, "figure")}, ${commas(significant.length)} changed by more than chance could explain`;
  const ways = ["worse", "better"].flatMap((way) => {
    const count = significant.filter((metric) => metric.verdict === way).length;
    return count > 0 ? [`${commas(count)} for the ${way}`] : [];
  });
  const holdsZero = significant.some(({ low, high }) => low !== null && high !== null && low < 0 && high > 0);
  return [
    ways.length > 0 ? `${opening}: ${ways.join(" and ")}.` : `${opening}.`,
    holdsZero ? "A test of its own decides that, so a change’s interval may still reach past 0." : "",
    significant.length > mostChangesUnfolded ? `These are the first ${mostChangesUnfolded}.` : "",
  ].join(" ");
}

function ChangedItem({ compared, before, after }: { compared: Compared; before: Reply; after: Reply }): VNode {
  const isSamePrompt = before.prompt === after.prompt && before.system === after.system;
  return (
    <article class="card exchange">
      <p class="heading">
        <b>{sliceText(after.slice)}</b> <span class="small quiet">{titleOf(after)}</span>
      </p>
      {isSamePrompt && <Prompt reply={after} />}
      <div class="matched">
        {([0, 1] as const).map((side) => {
          const [run, reply] = [compared.runs[side], side === 0 ? before : after];
          return (
            <div key={side} class={`member side-${side}`}>
              <Link to={replyPath(run.id, reply.place)} class="model">
                {side === 0 ? "Before" : "After"}: {run.name}
              </Link>
              {!isSamePrompt && <Prompt reply={reply} />}
              <Answer reply={reply} />
            </div>
          );
        })}
      </div>
    </article>
  );
}

export function Comparison({ id, baseline }: { id: string; baseline: string }): VNode {
  const [query, change] = useAddress();
  const page = pageIn(query);
  const range = { offset: String((page - 1) * pageSize), limit: String(pageSize) };
  const loaded = useLatest(useApi<Compared>(withQuery(`${routeOf(id)}/comparison`, { baseline, ...range })));
  const outlines = [
    useApi<Outline>(`${routeOf(baseline)}/outline`).data,
    useApi<Outline>(`${routeOf(id)}/outline`).data,
  ];
  const answers = useRef<HTMLDivElement>(null);
  const { data } = loaded;
  const lead = data && (
    <>
      From <Link to={auditPath(baseline)}>{data.runs[0].name}</Link> to{" "}
      <Link to={auditPath(id)}>{data.runs[1].name}</Link>
      {data.common_items > 0 && `, on ${counted(data.common_items, "item")} that both were asked`}.{" "}
      <Link to={comparisonPath(baseline, id)}>Swap them</Link>
    </>
  );
  const turnTo = (next: string): void => {
    change({ ...query, page: next });
    answers.current?.scrollIntoView();
  };
  return (
    <Page title="Comparison" lead={lead} class="explorer">
      <Await loaded={loaded}>
        {(compared) => {
          const { scorecard, warnings, metrics, changed, changed_items } = compared;
          const significant = metrics.filter((metric) => metric.significant);
          return (
            <>
              <ScorecardView
                card={{ ...scorecard, warnings: [...new Set([...warnings, ...scorecard.warnings])] }}
                runs={outlines}
              />
              <h2>Figures</h2>
              <p>{tally(metrics)}</p>
              {significant.length > 0 && (
                <Changes label="Significant changes" metrics={significant.slice(0, mostChangesUnfolded)} />
              )}
              <details class="card figure" open={"search" in query || undefined}>
                <summary>Every figure, with the significant changes first</summary>
                <div class="filters">
                  <SearchBox label="Figure or slice" query={query} onChange={change} />
                </div>
                <Changes
                  label="Every figure"
                  metrics={metrics
                    .filter((metric) => matches(metric, query.search ?? ""))
                    .toSorted((a, b) => Number(b.significant) - Number(a.significant))}
                />
              </details>
              {compared.common_items > 0 && (
                <div class="stack" ref={answers} aria-busy={loaded.isStale}>
                  <div class="row">
                    <h2>{counted(changed_items, "answer")} changed</h2>
                    {changed_items > 0 && <UnveilAll />}
                  </div>
                  {changed.map((item) => (
                    <ChangedItem key={item.after.place} compared={compared} before={item.before} after={item.after} />
                  ))}
                  <Pager page={page} total={changed_items} size={pageSize} onChange={turnTo} />
                </div>
              )}
            </>
          );
        }}
      </Await>
    </Page>
  );
}
