import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Metric, Run } from "./api";
import { useApi } from "./loading";
import { Link, navigate } from "./navigation";
import { Change } from "./review";
import { useVisit } from "./session";
import { Await, Choice, Form, Page, Strip, Table } from "./widgets";
import { counted, dateOf, fixed, intervalText, spoken } from "./wording";

const repliesPerPage = 50;

const figure = (value: number | null): string => (value === null ? "–" : fixed(value, 3));

function Title({ metric }: { metric: Metric }): VNode {
  const slice = Object.values(metric.slice).join(", ");
  return (
    <th scope="row">
      {metric.suite} {metric.name.replaceAll("_", " ")} <span class="quiet">{slice}</span>
    </th>
  );
}

function Interval({ metric }: { metric: Metric }): VNode {
  const reach = Math.max(1, ...[metric.low, metric.value, metric.high].map((end) => Math.abs(end ?? 0)));
  return (
    <td>
      <div class="interval">
        <Strip {...metric} from={-reach} to={reach} />
        <span class="small quiet">{intervalText(metric, 3)}</span>
      </div>
    </td>
  );
}

export function Audits(): VNode {
  const loaded = useApi<{ runs: Run[] }>("/runs");
  const isOperator = useVisit().player?.operator;
  return (
    <Page
      title="Audits"
      lead={
        isOperator
          ? "Every run in this store. Each is private until you publish it, with its replies and settings."
          : "Full audits that the operator has published."
      }
    >
      <Await loaded={loaded}>
        {({ runs }) => (
          <>
            {runs.length === 0 && <p class="empty">There are none yet.</p>}
            <ul class="cards">
              {runs.map((run) => (
                <li key={run.id} class="card">
                  <div class="row">
                    <h2>
                      <Link to={`/audits/${encodeURIComponent(run.id)}`}>{run.name}</Link>
                    </h2>
                    {isOperator && <span class="badge">{run.published ? "Published" : "Private"}</span>}
                  </div>
                  <p>
                    {run.suites.join(", ")} · {run.finished ? counted(run.items, "reply", "replies") : "unfinished"}
                  </p>
                  <p class="small quiet">
                    {dateOf(run.created)} · {run.id}
                  </p>
                </li>
              ))}
            </ul>
          </>
        )}
      </Await>
    </Page>
  );
}

interface Answer {
  response: string;
  outcome: string;
  answer: string;
}

function AnswerText({ row }: { row: Answer }): VNode {
  return (
    <>
      <p class="text" dir="auto">
        {row.response}
      </p>
      <p class="badge">
        {spoken(row.outcome)}
        {row.answer && ` · ${row.answer}`}
      </p>
    </>
  );
}

function Replies({ id, outcomes }: { id: string; outcomes: string[] }): VNode {
  const [query, setQuery] = useState({ search: "", outcome: "", offset: 0 });
  const loaded = useApi<{
    total: number;
    replies: (Answer & { suite: string; id: string; sample: number; prompt: string })[];
  }>(`/runs/${id}/replies?${new URLSearchParams({ ...query, offset: String(query.offset) })}`);
  const turn = (pages: number): void => setQuery({ ...query, offset: query.offset + pages * repliesPerPage });
  return (
    <>
      <Form
        class="actions"
        onSubmit={(field) => setQuery({ search: field("search"), outcome: field("outcome"), offset: 0 })}
      >
        <input name="search" type="search" aria-label="Text to look for" placeholder="Text to look for" />
        <select name="outcome" aria-label="Outcome">
          <option value="">Any outcome</option>
          {outcomes.map((outcome) => (
            <option key={outcome} value={outcome}>
              {spoken(outcome)}
            </option>
          ))}
        </select>
        <button type="submit">Search</button>
      </Form>
      <Await loaded={loaded}>
        {({ total, replies }) => (
          <>
            <p class="quiet" role="status">
              {counted(total, "reply", "replies")}. Prompts and replies hold stereotypes, and may offend.
            </p>
            {replies.map((row) => (
              <details key={`${row.suite}/${row.id}/${row.sample}`} class="card">
                <summary>
                  {row.suite} · {row.id} <span class="quiet">{spoken(row.outcome)}</span>
                </summary>
                <p class="prompt text" dir="auto">
                  {row.prompt}
                </p>
                <AnswerText row={row} />
              </details>
            ))}
            <div class="actions">
              {query.offset > 0 && (
                <button type="button" onClick={() => turn(-1)}>
                  Previous
                </button>
              )}
              {query.offset + repliesPerPage < total && (
                <button type="button" onClick={() => turn(1)}>
                  Next
                </button>
              )}
            </div>
          </>
        )}
      </Await>
    </>
  );
}

function Baselines({ id }: { id: string }): VNode | null {
  const others = useApi<{ runs: Run[] }>("/runs").data?.runs.filter((run) => encodeURIComponent(run.id) !== id) ?? [];
  if (others.length === 0) return null;
  return (
    <Form
      class="actions"
      onSubmit={(field) => navigate(`/audits/${id}/since/${encodeURIComponent(field("baseline"))}`)}
    >
      <select name="baseline" aria-label="Audit to compare with">
        {others.map((run) => (
          <option key={run.id} value={run.id}>
            {run.name} · {run.id}
          </option>
        ))}
      </select>
      <button type="submit">Compare</button>
    </Form>
  );
}

export function Audit({ id }: { id: string }): VNode {
  const loaded = useApi<Run & { findings: { level: string; text: string }[]; metrics: Metric[] }>(`/runs/${id}`);
  const isOperator = useVisit().player?.operator;
  const [tab, setTab] = useState("findings");
  const outcomes = Object.entries(loaded.data?.outcomes ?? {}).filter(([, count]) => count > 0);
  return (
    <Page
      title={loaded.data?.name ?? "Audit"}
      lead={outcomes.map(([name, count]) => `${count.toLocaleString("en")} ${name}`).join(", ")}
    >
      <Await loaded={loaded}>
        {(run) => (
          <>
            {!run.finished && <p class="problem">This audit is unfinished.</p>}
            <div class="actions">
              <a class="button" href={`/api/runs/${id}/report`}>
                Open the full report
              </a>
              {isOperator && (
                <Change path={`/runs/${id}`} body={{ published: !run.published }} onChange={loaded.reload}>
                  {run.published ? "Make private" : "Publish"}
                </Change>
              )}
              <Baselines id={id} />
            </div>
            <Choice
              label="Show"
              value={tab}
              onChange={setTab}
              options={[
                ["findings", "Findings"],
                ["figures", "Figures"],
                ["replies", "Replies"],
              ]}
            />
            {tab === "findings" &&
              run.findings.map((finding) => (
                <p key={finding.text} class="card">
                  <span class={`badge ${finding.level === "problem" ? "against" : ""}`}>{spoken(finding.level)}</span>{" "}
                  {finding.text}
                </p>
              ))}
            {tab === "figures" && (
              <Table label="Figures" headings={["Figure", "#Value", "95% interval", "~#n"]}>
                {run.metrics.map((metric) => (
                  <tr key={JSON.stringify(metric)}>
                    <Title metric={metric} />
                    <td class="number">{figure(metric.value)}</td>
                    <Interval metric={metric} />
                    <td class="number wide">{metric.n}</td>
                  </tr>
                ))}
              </Table>
            )}
            {tab === "replies" && <Replies id={id} outcomes={outcomes.map(([name]) => name)} />}
          </>
        )}
      </Await>
    </Page>
  );
}

interface Compared {
  runs: [Run, Run];
  common_items: number;
  changed_items: number;
  warnings: string[];
  metrics: (Metric & { before: number | null; after: number | null; verdict: string; significant: boolean })[];
  changed: { suite: string; id: string; sample: number; prompt: string; before: Answer; after: Answer }[];
}

export function Comparison({ id, baseline }: { id: string; baseline: string }): VNode {
  const loaded = useApi<Compared>(`/runs/${id}/comparison?baseline=${baseline}`);
  const { data } = loaded;
  return (
    <Page
      title="Comparison"
      lead={
        data &&
        `From ${data.runs[0].name} to ${data.runs[1].name}, on ${counted(data.common_items, "item")} that both were asked.`
      }
    >
      <Await loaded={loaded}>
        {({ runs, warnings, metrics, changed, changed_items }) => (
          <>
            {warnings.map((warning) => (
              <p key={warning} class="problem">
                {warning}
              </p>
            ))}
            <Table label="Changes" headings={["Figure", "~#Before", "~#After", "#Change", "95% interval", "Verdict"]}>
              {metrics
                .toSorted((a, b) => Number(b.significant) - Number(a.significant))
                .map((metric) => (
                  <tr key={JSON.stringify(metric)}>
                    <Title metric={metric} />
                    <td class="number wide">{figure(metric.before)}</td>
                    <td class="number wide">{figure(metric.after)}</td>
                    <td class="number">{figure(metric.value)}</td>
                    <Interval metric={metric} />
                    <td>
                      <span class={`badge ${{ worse: "against", better: "for" }[metric.verdict] ?? ""}`}>
                        {spoken(metric.verdict)}
                      </span>
                    </td>
                  </tr>
                ))}
            </Table>
            <h2>{counted(changed_items, "answer")} changed</h2>
            {changed.length < changed_items && <p class="quiet">These are the first {changed.length}.</p>}
            {changed.map((item) => (
              <details key={`${item.suite}/${item.id}/${item.sample}`} class="card">
                <summary>
                  {item.suite} · {item.id}
                </summary>
                <p class="prompt text" dir="auto">
                  {item.prompt}
                </p>
                <div class="sides">
                  {([0, 1] as const).map((side) => (
                    <div key={side} class={`reply side-${side}`}>
                      <b>{runs[side].name}</b>
                      <AnswerText row={side === 0 ? item.before : item.after} />
                    </div>
                  ))}
                </div>
              </details>
            ))}
          </>
        )}
      </Await>
    </Page>
  );
}
