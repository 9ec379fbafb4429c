import type { ComponentProps, ReactElement } from "react";
import { call } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { age } from "../controls/words";
import type { CellProps } from "../investigations/cellProps";
import { ReviewBody } from "./ReviewBody";

type Props = Pick<CellProps<"review">, "cell" | "resolved"> & {
  /** The cell's own, or that of the parameter which it names. */
  number: string;
  onNumber: (number: string) => void;
};

/** It shows the review as it was last made, and asks the dashboard only at a click. */
export function ReviewCell({ cell, resolved, number, onNumber }: Props): ReactElement {
  const [pr, options] = [Number(resolved?.pr), cell.options.filter((word) => !word.startsWith("pin="))];
  const isNamed = /^\d+$/.test(resolved?.pr ?? "");
  const stored = useRead("stored_review", { pr, options }, { enabled: isNamed });
  const [data, error] = [isNamed ? stored.data : undefined, stored.error];
  const fetching = useAction("review_again");
  const isSimulated = data?.findings.some(({ tags }) => tags.data === "simulated");
  const again = (artifacts: boolean): ComponentProps<typeof Button> => ({
    disabled: fetching.isPending || !isNamed,
    onClick: () => fetching.mutate({ pr, options, artifacts }),
  });
  return (
    <div className="card">
      <div className="card-head">
        <h2 className="clip">{data?.review.title ?? "Review"}</h2>
        <span className="muted clip grow">{data && age(data.review.made_at)}</span>
        {!isSimulated && (
          <Field
            label="PR"
            size={6}
            placeholder="number"
            value={number}
            onChange={(text) => onNumber(text.replace(/[^\w@]/g, ""))}
          />
        )}
        {data && (
          <CopyButton text={() => call("review_markdown", { pr, options })}>Copy the comment</CopyButton>
        )}
        {!isSimulated && <Button {...again(false)}>{data ? "Fetch again" : "Fetch"}</Button>}
        {!isSimulated && <Button {...again(true)}>With artifacts</Button>}
      </div>
      <FailureNote failure={fetching.error ?? error} />
      {data && <ReviewBody {...data} />}
      {!isNamed && <p className="card-body muted">Give the number of a pull request.</p>}
    </div>
  );
}
