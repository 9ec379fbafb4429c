import type { MouseEvent, ReactElement } from "react";
import { call } from "../api/client";
import type { Template } from "../api/types";
import { Button } from "../controls/Button";
import { Menu } from "../controls/Menu";
import { create, pickAndUnpack } from "./files";

const TEMPLATES: [Template, string][] = [
  ["pr_review", "PR review"],
  ["test_failure", "Test failure"],
  ["profile_regression", "Profile regression"],
  ["weekly_ci_health", "Weekly CI health"],
];

/** The second click of a double click may come after the file is made. */
function once(make: () => Promise<{ name: string }>): (event: MouseEvent) => void {
  return ({ detail }) => void (detail < 2 && create(make));
}

export function NewMenu({ isPrimary }: { isPrimary?: boolean }): ReactElement {
  const start = (template: Template): Promise<{ name: string }> =>
    call("start_from", { template, title: null, parameters: [] });
  return (
    <>
      <Button
        primary={isPrimary}
        aria-label="New investigation"
        onClick={once(() => call("new_investigation", { title: null, findings: [] }))}
      >
        {isPrimary ? "New investigation" : "New"}
      </Button>
      <Menu label="Start from" opens="down right">
        <h3 className="muted">A template</h3>
        {TEMPLATES.map(([template, words]) => (
          <Button key={template} onClick={once(() => start(template))}>
            {words}
          </Button>
        ))}
        <h3 className="muted">Someone's investigation</h3>
        <Button onClick={() => void pickAndUnpack()}>Open a bundle…</Button>
      </Menu>
    </>
  );
}
