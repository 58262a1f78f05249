export { type Forgotten, forgetWholly, type Target } from "./forget.js";
export { adoptRestored } from "./restore.js";
