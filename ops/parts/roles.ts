/**
 * `connector` holds accounts, and hears and sends for them. `worker` takes turns and keeps the memory. `console` serves
 * the pages, and keeps the home's folders in step.
 */
export const ROLES = ["connector", "worker", "console"] as const;
export type Role = (typeof ROLES)[number];
