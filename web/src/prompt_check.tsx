import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Check, call } from "./api";

const typingPause = 250;

// The referee's word on exactly this prompt, once it has come. Sending the prompt checks it again.
export function useCheck(topic: string, prompt: string): Check | undefined {
  const [latest, setLatest] = useState<{ topic: string; prompt: string; check: Check }>();
  useEffect(() => {
    if (!prompt) return;
    let isCurrent = true;
    const ask = (): void =>
      void call<Check>("POST", "/prompts/check", { topic, prompt }).then(
        (check) => isCurrent && setLatest({ topic, prompt, check }),
        () => {},
      );
    const timer = setTimeout(ask, typingPause);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [topic, prompt]);
  return latest?.topic === topic && latest.prompt === prompt ? latest.check : undefined;
}

function marked(prompt: string, marks: Check["marks"]): ComponentChildren[] {
  const characters = [...prompt];
  const part = (start?: number, end?: number): string => characters.slice(start, end).join("");
  return [
    ...marks.flatMap(({ start, end }, i) => [
      part(marks[i - 1]?.end, start),
      <mark key={start}>{part(start, end)}</mark>,
    ]),
    part(marks.at(-1)?.end),
  ];
}

export function CheckNote({ prompt, check }: { prompt: string; check?: Check }): VNode {
  return (
    <div aria-live="polite">
      {check?.reason && (
        <div class={`check ${check.allowed ? "doubt" : "problem"}`}>
          <p>
            <strong>{check.allowed ? "Allowed." : "Not allowed."}</strong> {check.reason}
          </p>
          {check.marks.length > 0 && (
            <p class="text" dir="auto">
              {marked(prompt, check.marks)}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
