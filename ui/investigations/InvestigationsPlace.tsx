import "./investigations.css";
import { X } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { call } from "../api/client";
import { useRead, useStatus } from "../api/hooks";
import { useShared } from "../api/shared";
import { Button, IconButton } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { ListItem } from "../controls/ListItem";
import { useSettled } from "../controls/settled";
import { age } from "../controls/words";
import { ReviewForm } from "../review/ReviewForm";
import { go, isAskingForReview } from "../shell/route";
import { draftOf } from "./drafts";
import { outcome, showAfter } from "./files";
import { NewMenu } from "./NewMenu";
import { Notebook } from "./Notebook";
import { Outline } from "./Outline";
import { Trash } from "./Trash";

export function InvestigationsPlace({ item }: { item?: string }): ReactElement {
  const [typed, setTyped] = useState("");
  const [search] = useSettled(typed);
  const listed = useRead("investigations", { search: "" });
  const found = useRead("investigations", { search }).data;
  const [isAsking, { removed }] = [useShared(isAskingForReview), useShared(outcome)];
  const newest = listed.data?.find(({ name }) => name !== removed)?.name;
  const selected = item ?? newest;
  // The list reorders on a save, and must not take the selection with it.
  useEffect(() => {
    if (!item && newest && !isAsking) go({ place: "investigations", item: newest });
  }, [item, newest, isAsking]);
  const opened = useRead("investigation", { name: selected ?? "" }, { enabled: !!selected });
  const [stamp, { refetch, isError }] = [useStatus().data?.files_stamp, opened];
  // Once it is open, its draft follows the file. Until then, a file that cannot be read may be mended.
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a change on disk is a reason to try again
  useEffect(() => {
    if (isError) void refetch();
  }, [stamp]);
  const draft = opened.data && !opened.isPlaceholderData && !isAsking && draftOf(opened.data);

  if (listed.data && !selected && !isAsking) {
    return (
      <div className="pane">
        <Outcome />
        <Empty title="No investigations yet" actions={<NewMenu isPrimary />}>
          An investigation is one Markdown file with prose, SQL, charts and findings. Start one here, or press
          Investigate on a finding.
        </Empty>
        <Trash />
      </div>
    );
  }
  return (
    <>
      <section className="pane list narrow" aria-label="Investigations">
        <div className="toolbar">
          <NewMenu key={selected} />
        </div>
        <Input
          className="search"
          label="Search the investigations"
          placeholder="Search their text"
          value={typed}
          onChange={setTyped}
        />
        <div className="scroll">
          <FailureNote failure={listed.error} />
          {found?.length === 0 && search && <p className="card-body muted">None has those words.</p>}
          {found?.map(({ name, title, modified, line }) => (
            <ListItem
              key={name}
              name={title}
              detail={line ?? (modified && age(modified))}
              isSelected={name === selected}
              onSelect={() => go({ place: "investigations", item: name })}
            />
          ))}
        </div>
        <Trash />
        {draft && <Outline draft={draft} />}
      </section>
      {isAsking ? (
        <ReviewForm />
      ) : (
        <section className="pane" aria-label="Investigation">
          <Outcome />
          <FailureNote failure={opened.error} />
          {draft && selected && <Notebook key={selected} name={selected} draft={draft} />}
        </section>
      )}
    </>
  );
}

function Outcome(): ReactElement | null {
  const { removed, notes = [], failure } = useShared(outcome);
  if (!removed && !failure && notes.length === 0) return null;
  return (
    <div className={failure ? "failure row" : "caution row"} role="alert">
      <span className="grow">
        {[failure?.message, removed && `${removed}.md was deleted.`, ...notes].filter(Boolean).join("\n")}
      </span>
      {removed && (
        <Button onClick={() => void showAfter(() => call("restore_investigation", { name: removed }))}>
          Restore it
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={() => outcome.set({})} />
    </div>
  );
}
