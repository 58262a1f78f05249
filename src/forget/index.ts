export { adoptRestored, type Forgotten, forget, type Target } from "./forget.js";
