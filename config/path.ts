/** The keys that lead from the top of a file to one of its values. */
export type Path = readonly PropertyKey[];
