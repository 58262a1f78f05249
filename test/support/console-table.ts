// Read by the compiler in surface-types.ts. As an import, unlike a path in a string, it follows a move or a renaming.
export { API as table } from "../../ops/console/api/index.js";
