import "./queries.css";
import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { Library } from "./Library";
import { form } from "./opening";
import { QueryPane } from "./QueryPane";

export function QueriesPlace(): ReactElement {
  const current = useShared(form);
  return (
    <>
      <Library selected={current.question.kind === "saved" ? current.question.name : undefined} />
      <QueryPane key={current.opened} current={current} />
    </>
  );
}
