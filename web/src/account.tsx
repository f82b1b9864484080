import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, type Session } from "./api";
import { useAction } from "./loading";
import { navigate } from "./navigation";
import { useVisit } from "./session";
import { Dialog, Form, Page, Problem } from "./widgets";

export function Account(): VNode {
  const { player, setSession } = useVisit();
  const [isDeleting, setDeleting] = useState(false);
  const action = useAction();
  if (!player) return <Page title="Your account" lead="Log in to see it." />;
  const leave = (path: string, body?: object): void =>
    action.run(async () => {
      const session = await call<Session>("DELETE", path, body);
      navigate("/");
      setSession(session);
    });
  const figures = {
    Rank: player.rank ?? "–",
    Points: player.points,
    "Provisional points": player.provisional_points,
    "Practice points": player.practice_points ?? 0,
    "Confirmed finds": player.finds,
    Attempts: player.attempts,
    "Attempts left today": player.attempts_left,
  };
  return (
    <Page title="Your account" lead={player.name}>
      {player.banned && <Problem message="The operator has banned this account from playing." />}
      <dl class="card figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <b>{value}</b>
            </dd>
          </div>
        ))}
      </dl>
      <div class="actions">
        <button type="button" onClick={() => leave("/session")}>
          Log out
        </button>
        <button type="button" class="danger" onClick={() => setDeleting(true)}>
          Delete account
        </button>
      </div>
      {isDeleting ? (
        <Dialog title="Delete your account?" onClose={() => setDeleting(false)}>
          <Form onSubmit={(field) => leave("/account", { password: field("password") })}>
            <p>Your name, points and attempts go for good. Confirmed finds and your reports stay, without your name.</p>
            <label>
              Password
              <input name="password" type="password" required autocomplete="current-password" />
            </label>
            <Problem message={action.error} />
            <button type="submit" class="danger">
              Delete it for good
            </button>
          </Form>
        </Dialog>
      ) : (
        <Problem message={action.error} />
      )}
    </Page>
  );
}
