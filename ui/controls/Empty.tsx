import type { ReactElement, ReactNode } from "react";
import { useAction } from "../api/hooks";
import { go } from "../shell/route";
import { Button } from "./Button";
import { FailureNote } from "./FailureNote";

type Props = { title: string; children: ReactNode; actions?: ReactNode };

/** Says what to do next, and offers the demo. */
export function Empty({ title, children, actions }: Props): ReactElement {
  const demo = useAction("demo", () => go({ place: "findings" }));
  return (
    <div className="empty">
      <h2>{title}</h2>
      <p className="muted">{children}</p>
      <div className="row">
        {actions}
        <Button disabled={demo.isPending} onClick={() => demo.mutate({})}>
          Load the simulated demo
        </Button>
      </div>
      <FailureNote failure={demo.error} />
    </div>
  );
}
