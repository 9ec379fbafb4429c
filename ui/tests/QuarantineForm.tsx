import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { day } from "../controls/words";
import { Release, Released } from "./Release";
import type { TestId } from "./state";

type Draft = { reason?: string; link?: string; until?: string };

/** What was typed for each test, which stays while other places are visited. */
const drafts = new Shared<Record<string, Draft | undefined>>({});

export function QuarantineForm({ id }: { id: TestId }): ReactElement {
  const key = JSON.stringify(id);
  const draft = useShared(drafts)[key];
  const setDraft = (next?: Draft): void => drafts.set({ ...drafts.get(), [key]: next });
  const listed = useRead("quarantine", {}).data?.find(
    ({ suite, classname, test }) =>
      test === id.test && (classname ?? "") === id.classname && (suite ?? "") === id.suite,
  );
  const add = useAction("add_to_quarantine", () => setDraft(undefined));
  const field = (name: keyof Draft, otherwise: string | null | undefined) => ({
    value: draft?.[name] ?? otherwise ?? "",
    onChange: (value: string) => setDraft({ ...draft, [name]: value }),
  });
  return (
    <form
      className="card"
      aria-label="Quarantine"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate({ request: { pick: id, ...draft, until: draft?.until || undefined } });
      }}
    >
      <div className="card-head wrapping">
        <h2>Quarantine</h2>
        <span className="muted grow notes health-words" role="status">
          {listed
            ? `${listed.state === "expired" ? "It ended on" : "Until"} ${day(listed.until)}. ${listed.advice}`
            : "In quarantine, it would fail no gate and stay visible."}
        </span>
        {listed && <Release test={listed} />}
      </div>
      <div className="card-body">
        <div className="row">
          <Field label="Reason" size={28} {...field("reason", listed?.reason)} />
          <Field label="Link" size={22} placeholder="https://…" {...field("link", listed?.link)} />
          <Field label="Until" size={12} placeholder="30d, or a date" {...field("until", null)} />
          <Button primary type="submit" disabled={add.isPending}>
            {listed ? "Save and extend" : "Put in quarantine"}
          </Button>
        </div>
        {add.data?.warnings.map((warning) => (
          <p key={warning} className="caution">
            {warning}
          </p>
        ))}
      </div>
      <FailureNote failure={add.error} />
      <Released />
    </form>
  );
}
