import type { Feature } from "../../hooks/feature.js";
import { clearAlert } from "../../store/alerts.js";
import { readTool } from "./read.js";
import { SEARCH_ALERT, searchTool } from "./search.js";

/** Reads the links that people send, and searches. All that it holds is in the turn's tool runs, and goes with them. */
export const web: Feature = {
  tools(ports) {
    const web = ports.web?.();
    return [
      ...(web?.read ? [readTool(web, web.read)] : []),
      ...(web?.search ? [searchTool(web, web.search, ports.transactions)] : []),
    ];
  },
  on: { configured: (tx) => clearAlert(tx, SEARCH_ALERT) },
};
