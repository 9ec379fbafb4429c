import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { FailureNote } from "../controls/FailureNote";

/** A prebuilt flame graph. As an image it runs none of its scripts. */
export function Picture({ run, name }: { run: string; name: string }): ReactElement {
  const { data, error } = useRead("picture", { run });
  return data ? <img className="picture" src={data} alt={name} /> : <FailureNote failure={error} />;
}
