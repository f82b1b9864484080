import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

export function navigate(path: string): void {
  history.pushState(null, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
  scrollTo(0, 0);
}

// Changes the address with no new entry in the history, and no scrolling.
export function replaceAddress(path: string): void {
  history.replaceState(null, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function usePath(): string {
  const [path, setPath] = useState(location.pathname);
  useEffect(() => {
    const update = (): void => setPath(location.pathname);
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return path;
}

// A filter that is kept in the address, so that a link or a reload keeps it.
export function useQuery(name: string): [string, (value: string) => void] {
  const read = (): string => new URLSearchParams(location.search).get(name) ?? "";
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = (): void => setValue(read());
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  const change = (next: string): void => {
    const address = new URL(location.href);
    if (next) address.searchParams.set(name, next);
    else address.searchParams.delete(name);
    history.replaceState(null, "", address);
    setValue(next);
  };
  return [value, change];
}

export function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const modelPath = (name: string): string => `/models/${encodeURIComponent(name)}`;

export function Link(props: { to: string; class?: string; isCurrent?: boolean; children: ComponentChildren }): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(props.to);
  };
  return (
    <a href={props.to} class={props.class} aria-current={props.isCurrent ? "page" : undefined} onClick={follow}>
      {props.children}
    </a>
  );
}
