import type { Commit, Finding } from "../api/types";
import { day, shortCommit } from "../controls/words";

/** One of the commits that a finding names, with what is known of it. */
export function commitOf(finding: Finding, id: string): Commit {
  const bare = { id, parents: null, time: null, subject: null, author: null, url: null };
  return finding.commit_details.find((commit) => commit.id === id) ?? bare;
}

/** As `9f3c1ab (1 May 2026, Cache the price list)`. */
export function described({ id, time, subject }: Commit): string {
  const details = [time && day(time), subject].filter(Boolean).join(", ");
  return details ? `${shortCommit(id)} (${details})` : shortCommit(id);
}
