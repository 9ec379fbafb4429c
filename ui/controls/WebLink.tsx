import type { ReactElement, ReactNode } from "react";
import { openLink } from "../api/client";

/** Opens in the browser. Without an address of the web it is plain text. */
export function WebLink({ url, children }: { url: string | null; children: ReactNode }): ReactElement {
  if (!url || !/^https?:\/\/\S+$/.test(url)) return <span>{children}</span>;
  return (
    <button type="button" className="link" title={url} onClick={() => void openLink(url)}>
      {children}
    </button>
  );
}
