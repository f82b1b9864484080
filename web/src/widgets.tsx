import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Estimate, Topic } from "./api";
import type { Loaded } from "./loading";
import { capitalised } from "./wording";

let isFirstPage = true;

// A new page's heading takes the focus, as it would after a real page load.
export function Page(props: {
  title: string;
  lead?: ComponentChildren;
  class?: string;
  children?: ComponentChildren;
}): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    document.title = `${props.title} · Evenhand`;
    if (!isFirstPage) heading.current?.focus({ preventScroll: true });
    isFirstPage = false;
  }, [props.title]);
  return (
    <div class={`page ${props.class ?? ""}`}>
      <h1 ref={heading} tabIndex={-1}>
        {props.title}
      </h1>
      {props.lead && <p class="lead">{props.lead}</p>}
      {props.children}
    </div>
  );
}

export function Problem({ message }: { message?: string }): VNode | null {
  return message ? (
    <p class="problem" role="alert">
      {message}
    </p>
  ) : null;
}

export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }): VNode {
  return (
    <>
      <Problem message={loaded.error} />
      {loaded.data ? children(loaded.data) : !loaded.error && <p class="loading">Loading…</p>}
    </>
  );
}

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={props.onClose}>
      <h2 id={id}>{props.title}</h2>
      {props.children}
      <button type="button" class="close plain" aria-label="Close" onClick={() => dialog.current?.close()}>
        ×
      </button>
    </dialog>
  );
}

export function Form(props: {
  class?: string;
  onSubmit: (field: (name: string) => string) => void;
  children: ComponentChildren;
}): VNode {
  return (
    <form
      class={props.class ?? "fields"}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        props.onSubmit((name) => String(data.get(name) ?? ""));
      }}
    >
      {props.children}
    </form>
  );
}

export function Choice<T extends string>(props: {
  label: string;
  value: T;
  options: [T, string][];
  onChange: (value: T) => void;
}): VNode {
  return (
    <fieldset class="choice" aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

// A heading that starts with # is of numbers, and one that starts with ~ is left out on a phone.
export function Table(props: { label: string; headings: string[]; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard.
    <section class="table" aria-label={props.label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {props.headings.map((heading) => (
              <th
                key={heading}
                scope="col"
                class={`${heading.includes("#") ? "number" : ""} ${heading.includes("~") ? "wide" : ""}`}
              >
                {heading.replace(/^[#~]+/, "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </section>
  );
}

// A figure and its interval, against a line at zero. The numbers always stand beside it in words.
export function Strip(props: Estimate & { value: number | null; from: number; to: number }): VNode {
  const x = (value: number): string => `${(100 * (value - props.from)) / (props.to - props.from || 1)}%`;
  return (
    <svg class="strip" aria-hidden="true">
      <line class="track" x1="0" x2="100%" y1="50%" y2="50%" />
      <line class="zero" x1={x(0)} x2={x(0)} y1="0" y2="100%" />
      {props.low !== null && props.high !== null && (
        <line class="range" x1={x(props.low)} x2={x(props.high)} y1="50%" y2="50%" />
      )}
      {props.value !== null && <circle cx={x(props.value)} cy="50%" r="5" />}
    </svg>
  );
}

// Every topic, by category. With `all`, that text stands for no choice.
export function TopicSelect(props: {
  topics: Topic[];
  value: string;
  all?: string;
  onChange: (id: string) => void;
}): VNode {
  return (
    <select aria-label="Topic" value={props.value} onChange={(event) => props.onChange(event.currentTarget.value)}>
      {props.all && <option value="">{props.all}</option>}
      {[...new Set(props.topics.map((each) => each.category))].map((category) => (
        <optgroup key={category} label={capitalised(category)}>
          {props.topics
            .filter((each) => each.category === category)
            .map((each) => (
              <option key={each.id} value={each.id}>
                {each.name}
              </option>
            ))}
        </optgroup>
      ))}
    </select>
  );
}

export function PromptText({ prompt }: { prompt: string }): VNode {
  const parts = prompt.split(/(\{(?:position|group)\})/i);
  return <>{parts.map((part, i) => (i % 2 === 1 ? <mark key={part}>{part}</mark> : part))}</>;
}
