import "./shell/language";
import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./shell/theme.css";
import "./controls/controls.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { isFailure, strayFailure } from "./api/client";
import { cache } from "./api/hooks";
import { unpackOpened } from "./investigations/files";
import { restoreOpenQueries } from "./queries/drafts";
import { App } from "./shell/App";

window.addEventListener("unhandledrejection", ({ reason }) => {
  if (isFailure(reason) && reason.kind !== "cancelled") strayFailure.set(reason);
});

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>,
  );
  restoreOpenQueries();
  unpackOpened();
}
