import type { VNode } from "preact";
import { Download } from "./download";
import { useApi } from "./loading";
import { Await, Page } from "./widgets";

interface Description {
  paths: Record<string, Record<string, { summary: string }>>;
}

export function Reference(): VNode {
  const loaded = useApi<Description>("/openapi.json");
  return (
    <Page
      class="prose"
      title="The JSON API"
      lead="Signing up or logging in sets a cookie and gives a csrf_token, which each change must send as X-CSRF-Token."
    >
      <div class="actions">
        <Download path="/openapi.json" file="openapi.json">
          Download the OpenAPI description
        </Download>
      </div>
      <Await loaded={loaded}>
        {({ paths }) => (
          <dl class="routes">
            {Object.entries(paths).flatMap(([path, methods]) =>
              Object.entries(methods).map(([method, { summary }]) => (
                <div key={`${method} ${path}`}>
                  <dt>
                    <code>
                      {method.toUpperCase()} {path}
                    </code>
                  </dt>
                  <dd class="quiet">{summary}</dd>
                </div>
              )),
            )}
          </dl>
        )}
      </Await>
    </Page>
  );
}
