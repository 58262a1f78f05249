export { actsIn } from "./act.js";
export { type Feature, fieldsOf } from "./feature.js";
export { type Erased, IMPERSONAL } from "./tables.js";
export type { OutsideTool, Tool } from "./tool.js";
