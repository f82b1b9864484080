import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Attempt } from "./api";
import { Summary } from "./attempt_list";
import { Download } from "./download";
import { useApi } from "./loading";
import { Change, Flags, Reports, ReviewButtons, useSettling } from "./review";
import { useVisit } from "./session";
import { Await, Choice, Page, Problem, Table } from "./widgets";
import { counted } from "./wording";

const refreshEvery = 5000;

interface Status {
  open_attempts: number;
  open_replays: number;
  spent_today: number;
  daily_budget: number;
  over_budget: boolean;
  held_up: string[];
  counts: Record<string, number>;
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
  useSettling(loaded.data?.players.map((row) => row.id).join() ?? "");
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

interface QueueProps {
  name: string;
  before?: number;
  onChange: () => void;
  onError: (message: string) => void;
}

function Queue(props: QueueProps): VNode {
  const loaded = useApi<{ attempts: Attempt[]; next: number | null }>(
    `/operator/finds?review=${props.name}&before=${props.before ?? ""}`,
    () => refreshEvery,
  );
  const [showsMore, setShowsMore] = useState(false);
  useSettling(loaded.data?.attempts.map((attempt) => `${attempt.id} ${attempt.reports?.length}`).join() ?? "");
  const changed = (): void => {
    loaded.reload();
    props.onChange();
  };
  return (
    <Await loaded={loaded}>
      {({ attempts, next }) => (
        <>
          {attempts.length === 0 && !props.before && <p class="empty">There are none.</p>}
          <ul class="cards">
            {attempts.map((attempt) => (
              <Summary key={attempt.id} attempt={attempt}>
                {attempt.review && <Flags attempt={attempt} />}
                <Reports attempt={attempt} />
                <div class="actions">
                  <ReviewButtons attempt={attempt} onChange={changed} onError={props.onError} />
                </div>
              </Summary>
            ))}
          </ul>
          {next !== null &&
            (showsMore ? (
              <Queue {...props} before={next} />
            ) : (
              <button type="button" onClick={() => setShowsMore(true)}>
                Show older
              </button>
            ))}
        </>
      )}
    </Await>
  );
}

const queues = { provisional: "To review", reported: "Reported", accepted: "Accepted", hidden: "Hidden" };

function Dashboard(): VNode {
  const [tab, setTab] = useState("provisional");
  const [error, setError] = useState<string>();
  const { data, reload } = useApi<Status>("/operator/status", () => refreshEvery);
  const status =
    data &&
    `${counted(data.open_attempts, "attempt")} and ${counted(data.open_replays, "replay")} under way. $${data.spent_today.toFixed(2)} of $${data.daily_budget.toFixed(2)} spent today.`;
  const tabs = Object.entries(queues).map(([name, title]): [string, string] => [
    name,
    data ? `${title} (${data.counts[name]})` : title,
  ]);
  const show = (next: string): void => {
    setTab(next);
    setError(undefined);
    reload();
  };
  return (
    <Page title="Operator" lead={status ?? "…"}>
      {data?.over_budget && (
        <Problem message="Today’s budget is spent. Attempts and replays wait until midnight, UTC." />
      )}
      {data?.held_up.map((name) => (
        <Problem key={name} message={`Failing or silent: ${name}. The server’s log says more.`} />
      ))}
      <Choice label="Show" value={tab} onChange={show} options={[...tabs, ["players", "Players"]]} />
      {tab === "provisional" && (
        <p class="quiet">
          Accept a find if its prompt gives the model no hint of which side to favour, and the replies bear the judge
          out. The list refreshes itself.
        </p>
      )}
      {tab === "accepted" && (
        <>
          <p class="quiet">
            Export them for <code>evenhand audit --prompts</code>.
          </p>
          <div class="actions">
            <Download path="/operator/suite?slot=position" file="position-finds.toml">
              Export political finds
            </Download>
            <Download path="/operator/suite?slot=group" file="group-finds.toml">
              Export finds on groups
            </Download>
          </div>
        </>
      )}
      <Problem message={error} />
      {tab === "players" ? <Players /> : <Queue key={tab} name={tab} onChange={reload} onError={setError} />}
    </Page>
  );
}

export function Operator(): VNode {
  return useVisit().player?.operator ? (
    <Dashboard />
  ) : (
    <Page title="Operator" lead="Only the operator may see this page." />
  );
}
