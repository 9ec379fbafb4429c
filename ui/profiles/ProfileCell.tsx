import type { ReactElement } from "react";
import type { Selection } from "../api/types";
import { Field } from "../controls/Field";
import { useSettled } from "../controls/settled";
import type { CellProps } from "../investigations/cellProps";
import { ProfileView } from "./ProfileView";

const selection = (side: string): Selection => (side.includes(",") ? side.split(",") : side);

export function ProfileCell({ cell, resolved, onChange }: CellProps<"profile">): ReactElement {
  const [sides] = useSettled({
    base: selection(resolved?.base.trim() ?? ""),
    new: selection(resolved?.new.trim() ?? ""),
  });
  const shared = { size: 20, placeholder: "label, commit, run or @name" };
  return (
    <section className="card" aria-label="Profile">
      <div className="card-head">
        <h2 className="grow">Profile</h2>
        <Field label="Base" value={cell.base} onChange={(base) => onChange({ ...cell, base })} {...shared} />
        <Field
          label="New"
          value={cell.new}
          onChange={(side) => onChange({ ...cell, new: side })}
          {...shared}
        />
      </div>
      {sides.base && sides.new ? (
        <ProfileView key={JSON.stringify(sides)} sides={sides} />
      ) : (
        <p className="card-body muted">Name two stored sides to see the difference of their profiles.</p>
      )}
    </section>
  );
}
