import { useEffect, useState } from "preact/hooks";
import { ApiError, call } from "./api";

export interface Loaded<T> {
  data?: T;
  error?: string;
  reload: () => void;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

// `again` gives the milliseconds until the next fetch, or null to stop. Passing faults are always tried again.
export function useApi<T>(path: string, again?: (data: T) => number | null): Loaded<T> {
  const [state, setState] = useState<{ path: string; data?: T; error?: string }>({ path });
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    let timer = 0;
    const load = async (): Promise<void> => {
      let delay: number | null;
      try {
        const data = await call<T>("GET", path);
        if (isCurrent) setState({ path, data });
        delay = again?.(data) ?? null;
      } catch (error) {
        const isFinal = error instanceof ApiError && error.status >= 400 && error.status < 429;
        if (isCurrent)
          setState((old) => ({ ...(old.path === path && !isFinal ? old : { path }), error: messageOf(error) }));
        delay = isFinal ? null : 3000;
      }
      if (isCurrent && delay !== null) timer = setTimeout(load, delay);
    };
    void load();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [path, round]);
  return { ...(state.path === path ? state : {}), reload: () => setRound((old) => old + 1) };
}

export interface Action {
  isBusy: boolean;
  error?: string;
  run: (work: () => Promise<unknown>) => void;
}

// Something that a button does, one at a time.
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const run = (work: () => Promise<unknown>): void => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error) => setState({ isBusy: false, error: messageOf(error) }),
    );
  };
  return { ...state, run };
}
