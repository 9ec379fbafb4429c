// A finding's note and link while they are typed. Each stays here until the inbox has it.
import { asFailure, call } from "../api/client";
import { workspaceChanged } from "../api/hooks";
import { kept } from "../api/kept";
import type { Failure } from "../api/types";

export type Remark = {
  id: string;
  part: "note" | "link";
  text: string;
  /** What was stored when it was sent. Once that changes, the inbox has it. */
  over: string;
  isSent?: boolean;
  failure?: Failure;
};

export const remarks = kept<Remark[]>("findings/remarks", []);

const isSameField = (one: Remark, other: Remark): boolean => one.id === other.id && one.part === other.part;

export function dropRemark(remark: Remark): void {
  remarks.set(remarks.get().filter((other) => !isSameField(other, remark)));
}

export function setRemark(remark: Remark): void {
  dropRemark(remark);
  remarks.set([...remarks.get(), remark]);
}

/** One at a time, so that an earlier text never lands after a later one. */
let sending = Promise.resolve();

/** Ends when all that was typed is stored, or has its failure. */
export function saveRemarks(): Promise<void> {
  for (const typed of remarks.get().filter(({ isSent }) => !isSent)) {
    const sent = { ...typed, isSent: true };
    setRemark(sent);
    sending = sending.then(async () => {
      try {
        await call("annotate", { id: sent.id, note: null, link: null, [sent.part]: sent.text });
      } catch (thrown) {
        const isRetyped = remarks.get().some((other) => other !== sent && isSameField(other, sent));
        if (!isRetyped) setRemark({ ...typed, failure: asFailure(thrown) });
      }
      void workspaceChanged();
    });
  }
  return sending;
}
