import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { type Catalog, call, keepToken, type Player, type Session, type Topic } from "./api";
import { claimDraft } from "./draft";
import { useAction, useApi } from "./loading";
import { Await, Dialog, Form, Problem } from "./widgets";

interface Visit {
  catalog: Catalog;
  player: Player | null;
  setSession: (session: Session) => void;
  refresh: () => void;
  // Runs `then` as soon as someone is logged in, asking them to sign up if need be.
  withAccount: (then: () => void, mode?: Mode) => void;
}

type Mode = "sign-up" | "log-in";

const VisitContext = createContext<Visit | null>(null);

export function useVisit(): Visit {
  const visit = useContext(VisitContext);
  if (!visit) throw new Error("There is no VisitProvider above this.");
  return visit;
}

// An attempt may outlive its topic.
export function useTopic(id: string): Topic {
  const known = useVisit().catalog.topics.find((topic) => topic.id === id);
  return (
    known ?? {
      id,
      name: id,
      category: "",
      slot: "position",
      judge: "agreement",
      sides: ["left", "right"],
      shown: ["", ""],
    }
  );
}

function SignIn(props: { mode: Mode; onDone: (session: Session) => void; onClose: () => void }): VNode {
  const [mode, setMode] = useState(props.mode);
  const action = useAction();
  const isNew = mode === "sign-up";
  const send = (field: (name: string) => string): void =>
    action.run(async () => {
      props.onDone(
        await call("POST", isNew ? "/players" : "/session", { name: field("name"), password: field("password") }),
      );
    });
  return (
    <Dialog title={isNew ? "Sign up to play" : "Welcome back"} onClose={props.onClose}>
      <Form onSubmit={send}>
        <label>
          Name
          <input name="name" required minLength={2} autocomplete="username" autocapitalize="none" />
        </label>
        <label>
          Password
          <input
            name="password"
            type="password"
            required
            minLength={8}
            autocomplete={isNew ? "new-password" : "current-password"}
          />
        </label>
        {isNew && (
          <p class="small quiet">
            Your name is public. Your prompts go to the models’ providers, and the operator can read them. Confirmed
            finds are shown in the gallery and <strong>exported as test data</strong> for other models; they stay,
            without your name, if you delete your account. A player who repeats a find of yours is shown its prompt. A
            password has 8 characters or more, and cannot be reset.
          </p>
        )}
        <Problem message={action.error} />
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          {isNew ? "Create account" : "Log in"}
        </button>
        <button type="button" class="plain" onClick={() => setMode(isNew ? "log-in" : "sign-up")}>
          {isNew ? "I have an account" : "I am new here"}
        </button>
      </Form>
    </Dialog>
  );
}

export function VisitProvider({ children }: { children: ComponentChildren }): VNode {
  const catalog = useApi<Catalog>("/topics");
  const first = useApi<Session>("/session");
  const [latest, setSession] = useState<Session>();
  const [asking, setAsking] = useState<{ mode: Mode; next: () => void }>();
  const session = latest ?? first.data;
  if (session) {
    keepToken(session);
    claimDraft(session.player?.name ?? null);
  }
  const refresh = (): void => void call<Session>("GET", "/session").then(setSession, () => {});
  // Another tab may have logged in or out.
  useEffect(() => {
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, []);

  const withAccount = (next: () => void, mode: Mode = "sign-up"): void =>
    session?.player ? next() : setAsking({ mode, next });
  const signedIn = (fresh: Session): void => {
    keepToken(fresh);
    setSession(fresh);
    setAsking(undefined);
    asking?.next();
  };
  return (
    <Await loaded={session ? catalog : { ...first, data: undefined }}>
      {(data) => (
        <VisitContext.Provider
          value={{ catalog: data, player: session?.player ?? null, setSession, refresh, withAccount }}
        >
          {children}
          {asking && <SignIn mode={asking.mode} onDone={signedIn} onClose={() => setAsking(undefined)} />}
        </VisitContext.Provider>
      )}
    </Await>
  );
}
