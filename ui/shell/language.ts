// Under the C locale the web view's language is "C", on which uPlot throws as it loads. The interface is in English.
Object.defineProperty(navigator, "language", { value: "en" });
