import type { ReactElement, ReactNode } from "react";
import { openLink } from "../api/client";

export function isWebAddress(text: string): boolean {
  return /^https?:\/\/\S+$/.test(text);
}

/** Opens in the browser. Without an address of the web it is plain text. */
export function WebLink({ url, children }: { url: string | null; children: ReactNode }): ReactElement {
  if (!url || !isWebAddress(url)) return <span>{children}</span>;
  return (
    <button type="button" className="link" title={url} onClick={() => void openLink(url)}>
      {children}
    </button>
  );
}
