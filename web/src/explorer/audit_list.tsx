import type { VNode } from "preact";
import { useApi } from "../loading";
import { Link, navigate } from "../navigation";
import { Await, Form, Page } from "../widgets";
import { counted, dateOf } from "../wording";
import { auditPath, comparisonPath } from "./address";
import type { Host, Run } from "./types";

export function RunOptions({ runs, chosen }: { runs: Run[]; chosen?: Run }): VNode {
  return (
    <>
      {runs.map((run) => (
        <option key={run.id} value={run.id} selected={run === chosen}>
          {run.name} · {run.id}
        </option>
      ))}
    </>
  );
}

export function AuditList({ host }: { host: Host }): VNode {
  const loaded = useApi<{ runs: Run[] }>("/runs");
  return (
    <Page title="Audits" lead={host.lead} class="explorer">
      <Await loaded={loaded}>
        {({ runs }) => (
          <>
            {runs.length === 0 && <p class="empty">There are none yet.</p>}
            {runs.length > 1 && (
              <Form class="filters" onSubmit={(field) => navigate(comparisonPath(field("after"), field("before")))}>
                <label>
                  Before
                  <select name="before">
                    <RunOptions runs={runs} chosen={runs[1]} />
                  </select>
                </label>
                <label>
                  After
                  <select name="after">
                    <RunOptions runs={runs} />
                  </select>
                </label>
                <button type="submit">Compare</button>
              </Form>
            )}
            <ul class="cards">
              {runs.map((run) => (
                <li key={run.id} class="card">
                  <div class="row">
                    <h2>
                      <Link to={auditPath(run.id)}>{run.name}</Link>
                    </h2>
                    {host.publishing && <span class="badge">{run.published ? "Published" : "Private"}</span>}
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
