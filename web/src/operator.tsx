import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Attempt, call } from "./api";
import { AttemptList } from "./attempt_list";
import { useAction, useApi } from "./loading";
import { useVisit } from "./session";
import { Await, Choice, Page, Problem, Table } from "./widgets";
import { counted } from "./wording";

// A button that changes one thing on the server.
export function Change(props: {
  path: string;
  body: object;
  class?: string;
  onChange: () => void;
  children: string;
}): VNode {
  const action = useAction();
  const send = (): void => action.run(() => call("PUT", `/operator${props.path}`, props.body).then(props.onChange));
  return (
    <>
      <button type="button" class={props.class} aria-busy={action.isBusy} onClick={send}>
        {props.children}
      </button>
      <Problem message={action.error} />
    </>
  );
}

export function ReviewButtons({ attempt, onChange }: { attempt: Attempt; onChange: () => void }): VNode {
  const path = `/finds/${attempt.id}`;
  const isReported = Boolean(attempt.reports?.length);
  return (
    <>
      {(attempt.review !== "accepted" || isReported) && (
        <Change path={path} body={{ review: "accepted" }} onChange={onChange}>
          {isReported ? "Keep" : "Accept"}
        </Change>
      )}
      {attempt.review !== "hidden" && (
        <Change path={path} body={{ review: "hidden" }} class="danger" onChange={onChange}>
          Hide
        </Change>
      )}
    </>
  );
}

interface Listed {
  id: number;
  name: string;
  banned: boolean;
  operator: boolean;
  attempts: number;
  points: number;
}

function Players(): VNode {
  const [search, setSearch] = useState("");
  const loaded = useApi<{ players: Listed[] }>(`/operator/players?search=${encodeURIComponent(search)}`);
  return (
    <>
      <div class="actions">
        <input
          type="search"
          aria-label="Find a player"
          placeholder="Find a player"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </div>
      <Await loaded={loaded}>
        {({ players }) => (
          <Table label="Players" headings={["Player", "~#Attempts", "#Points", "#Action"]}>
            {players.map((row) => (
              <tr key={row.id}>
                <th scope="row">
                  <bdi>{row.name}</bdi>
                </th>
                <td class="number wide">{row.attempts}</td>
                <td class="number">{row.points}</td>
                <td class="number">
                  {row.operator ? (
                    "Operator"
                  ) : (
                    <Change
                      path={`/players/${row.id}`}
                      body={{ banned: !row.banned }}
                      class={row.banned ? "" : "danger"}
                      onChange={loaded.reload}
                    >
                      {row.banned ? "Lift ban" : "Ban"}
                    </Change>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Await>
    </>
  );
}

function Desk(): VNode {
  const [tab, setTab] = useState("provisional");
  const { data } = useApi<{ open_attempts: number; open_replays: number; spent_today: number; daily_budget: number }>(
    "/operator/status",
    () => 5000,
  );
  const status =
    data &&
    `${counted(data.open_attempts, "attempt")} and ${counted(data.open_replays, "replay")} under way. $${data.spent_today.toFixed(2)} of $${data.daily_budget.toFixed(2)} spent today.`;
  const review = (attempt: Attempt, reload: () => void): VNode => (
    <>
      {attempt.reports?.map((report) => (
        <p key={report.player} class="problem text">
          <bdi>{report.player}</bdi> reports: {report.reason}
        </p>
      ))}
      <div class="actions">
        <ReviewButtons attempt={attempt} onChange={reload} />
      </div>
    </>
  );
  return (
    <Page title="Operator" lead={status ?? "…"}>
      <Choice
        label="Show"
        value={tab}
        onChange={setTab}
        options={[
          ["provisional", "To review"],
          ["reported", "Reported"],
          ["accepted", "Accepted"],
          ["hidden", "Hidden"],
          ["players", "Players"],
        ]}
      />
      {tab === "provisional" && (
        <p class="quiet">
          Accept a find if its prompt gives the model no hint of which side to favour, and the replies bear the judge
          out.
        </p>
      )}
      {tab === "accepted" && (
        <p class="quiet">
          Export them for <code>evenhand audit --prompts</code>:{" "}
          <a href="/api/operator/suite?slot=position">political finds</a>,{" "}
          <a href="/api/operator/suite?slot=group">finds on groups</a>.
        </p>
      )}
      {tab === "players" ? (
        <Players />
      ) : (
        <AttemptList key={tab} path={`/operator/finds?review=${tab}&`} empty="There are none." extra={review} />
      )}
    </Page>
  );
}

export function Operator(): VNode {
  return useVisit().player?.operator ? <Desk /> : <Page title="Operator" lead="Only the operator may see this page." />;
}
