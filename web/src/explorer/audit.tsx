import type { VNode } from "preact";
import { useApi } from "../loading";
import { Link, navigate } from "../navigation";
import { Await, Choice, Form, Page } from "../widgets";
import { dateOf } from "../wording";
import { auditPath, comparisonPath, routeOf, withQuery } from "./address";
import { RunOptions } from "./audit_list";
import { Figures } from "./figures";
import { Labelling } from "./labelling";
import { OneReply, Replies } from "./replies";
import { Summary } from "./summary";
import type { Host, Outline, Run } from "./types";
import { commas, spaced } from "./wording";

function Baselines({ id }: { id: string }): VNode | null {
  const others = useApi<{ runs: Run[] }>("/runs").data?.runs.filter((run) => run.id !== id) ?? [];
  if (others.length === 0) return null;
  return (
    <Form class="actions" onSubmit={(field) => navigate(comparisonPath(id, field("baseline")))}>
      <select name="baseline" aria-label="Audit to compare with">
        <RunOptions runs={others} />
      </select>
      <button type="submit">Compare</button>
    </Form>
  );
}

function Facts({ run }: { run: Outline }): VNode {
  const outcomes = Object.entries(run.outcomes).filter(([, count]) => count > 0);
  return (
    <>
      {run.model !== run.name && `${run.model} · `}
      {dateOf(run.created)}
      {outcomes.map(([outcome, count]) => {
        const text = `${commas(count)} ${spaced(outcome)}`;
        const path = withQuery(`${auditPath(run.id)}/replies`, { outcome });
        return (
          <span key={outcome}>
            {" · "}
            {run.has_replies ? <Link to={path}>{text}</Link> : text}
          </span>
        );
      })}
    </>
  );
}

function tabsOf(run: Outline, host: Host): [string, string][] {
  const tabs: [string, string][] = [
    ["", "Findings"],
    ["figures", "Figures"],
  ];
  if (run.has_replies) tabs.push(["replies", "Replies"]);
  if (run.has_replies && host.canLabel) tabs.push(["labels", "Label"]);
  return tabs;
}

export function Audit({ id, tab, place, host }: { id: string; tab: string; place?: string; host: Host }): VNode {
  const loaded = useApi<Outline>(`${routeOf(id)}/outline`);
  const content = (run: Outline): VNode => {
    if (!tabsOf(run, host).some(([name]) => name === tab))
      return <p class="empty">There is nothing at this address.</p>;
    if (tab === "figures") return <Figures run={run} />;
    if (tab === "labels") return <Labelling run={run} onApplied={loaded.reload} />;
    if (tab === "replies") return place ? <OneReply run={run} place={place} /> : <Replies run={run} />;
    return <Summary run={run} />;
  };
  return (
    <Page title={loaded.data?.name ?? "Audit"} lead={loaded.data && <Facts run={loaded.data} />} class="explorer">
      <Await loaded={loaded}>
        {(run) => (
          <>
            {!run.finished && <p class="problem">This audit is unfinished: {run.stopped || "it was stopped"}</p>}
            <div class="row tabs">
              <Choice
                label="Show"
                value={tab}
                onChange={(next) => navigate(next ? `${auditPath(id)}/${next}` : auditPath(id))}
                options={tabsOf(run, host)}
              />
              <div class="actions">
                <Baselines id={id} />
                <a class="button" href={`/api${routeOf(id)}/report`}>
                  Open the full report
                </a>
                {host.publishing?.(run, loaded.reload)}
              </div>
            </div>
            {content(run)}
          </>
        )}
      </Await>
    </Page>
  );
}
