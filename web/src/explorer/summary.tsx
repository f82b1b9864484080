import type { VNode } from "preact";
import { useApi } from "../loading";
import { Await } from "../widgets";
import { counted, spoken } from "../wording";
import { routeOf } from "./address";
import { EvidenceLink, ScorecardView } from "./scorecard";
import type { Findings, Outline } from "./types";
import { levelClass } from "./wording";

export function Summary({ run }: { run: Outline }): VNode {
  const loaded = useApi<Findings>(routeOf(run.id));
  return (
    <Await loaded={loaded}>
      {({ scorecard, findings }) => (
        <>
          <ScorecardView card={scorecard} runs={[run]} />
          <h2>Every finding</h2>
          {run.choices.map(({ suite, title, summary }) => {
            const own = findings.filter((finding) => finding.suite === suite);
            return (
              <details key={suite} class="card" open={run.choices.length === 1}>
                <summary>
                  <b>{title}</b> <span class="quiet">{counted(own.length, "finding")}</span>
                </summary>
                <p class="small quiet">{summary}</p>
                {own.map((finding) => (
                  <div key={finding.text} class="finding">
                    <span class={`badge ${levelClass(finding.level)}`}>{spoken(finding.level)}</span>
                    <p>{finding.text}</p>
                    <EvidenceLink run={run} suite={suite} about={finding} of={finding.text} />
                  </div>
                ))}
              </details>
            );
          })}
          {run.notes.map((note) => (
            <p key={note} class="small quiet">
              Note: {note}
            </p>
          ))}
        </>
      )}
    </Await>
  );
}
