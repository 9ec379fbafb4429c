import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { ListItem } from "../controls/ListItem";
import { age, count, dollars, hasWords } from "../controls/words";
import { ENGINES } from "../sources/kinds";
import { openQuery } from "./opening";

export function Library({ selected }: { selected: string | undefined }): ReactElement {
  const [list, setList] = useKept<"library" | "history">("library list", "library");
  const [search, setSearch] = useKept("library search", "");
  const queries = useRead("queries", {});
  const history = useRead("history", {}, { enabled: list === "history" });

  const ownFirst = queries.data?.toSorted((one, other) => Number(one.built_in) - Number(other.built_in));
  // A query that has been deleted since opens as the SQL that it ran.
  const isGone = (name: string): boolean => queries.data?.every((own) => own.name !== name) ?? false;
  const items =
    list === "library"
      ? ownFirst?.map(({ name, title, engine, problem, built_in, replaces_built_in }) => ({
          key: name,
          words: title,
          detail:
            problem ??
            [
              name,
              ENGINES[engine ?? "local"],
              replaces_built_in ? "replaces the built-in" : !built_in && "yours",
            ]
              .filter(Boolean)
              .join(" · "),
          open: () => openQuery({ kind: "saved", name }),
        }))
      : history.data?.map(({ name, sql, on, parameters: given, days, rows, usd, ran_at }) => {
          const isMoved = (written: string): boolean => days.some(([own]) => own === written.split(":")[0]);
          const parameters = [...given.filter(([written]) => !isMoved(written)), ...days];
          return {
            key: ran_at,
            words: [name ?? sql, ...parameters.map((pair) => pair.join("="))].join(" "),
            detail: [count(rows, "row"), on, usd > 0 && dollars(usd), age(ran_at)]
              .filter(Boolean)
              .join(" · "),
            open: () =>
              openQuery(
                name && !isGone(name) ? { kind: "saved", name } : { kind: "text", sql },
                parameters,
                on,
              ),
          };
        });
  const shown = items?.filter(({ words, detail }) => hasWords(`${words} ${detail}`, search));
  return (
    <section className="pane list library" aria-label="Library">
      <div className="toolbar">
        <Choice
          label="List"
          value={list}
          onChange={setList}
          options={[
            ["library", "Library"],
            ["history", "History"],
          ]}
        />
        <Input
          className="grow clip"
          label="Search queries"
          placeholder="Search"
          value={search}
          onChange={setSearch}
        />
      </div>
      <div className="scroll">
        <FailureNote failure={queries.error ?? history.error} />
        {shown?.length === 0 && (
          <p className="empty muted">{search ? "Nothing matches." : "Nothing has been asked yet."}</p>
        )}
        {shown?.map(({ key, words, detail, open }) => (
          <ListItem
            key={key}
            name={words}
            detail={detail}
            title={words}
            isSelected={key === selected}
            onSelect={open}
          />
        ))}
      </div>
    </section>
  );
}
