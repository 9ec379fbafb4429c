import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import type { QuarantineChange, QuarantinedTest, QuarantineEntry, TestPick } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";

/** The last release, which can be undone. */
const released = new Shared<QuarantineChange | null>(null);

function pickOf({ test, suite, classname }: QuarantineEntry): TestPick {
  return { test, suite: suite ?? undefined, classname: classname ?? undefined };
}

export function Release({ test }: { test: QuarantinedTest }): ReactElement {
  const release = useAction("release_from_quarantine", released.set);
  return (
    <>
      <FailureNote failure={release.error} />
      <Button
        primary={test.state === "steady"}
        aria-label={`Release ${test.subject}`}
        disabled={release.isPending}
        onClick={() => release.mutate({ pick: pickOf(test) })}
      >
        Release
      </Button>
    </>
  );
}

export function Released(): ReactElement | null {
  const change = useShared(released);
  const add = useAction("add_to_quarantine", () => released.set(null));
  if (!change) return null;
  const undo = (entry: QuarantineEntry): void => {
    const [reason, link] = [entry.reason ?? undefined, entry.link ?? undefined];
    add.mutate({ request: { pick: pickOf(entry), reason, link, until: entry.until } });
  };
  return (
    <div className="card-foot">
      <span className="grow" role="status">
        {change.summary}
      </span>
      <FailureNote failure={add.error} />
      <Button disabled={add.isPending} onClick={() => change.entries.forEach(undo)}>
        Undo
      </Button>
    </div>
  );
}
