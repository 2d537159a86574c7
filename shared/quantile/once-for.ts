/** A function that makes something once for each owner, such as working memory, and then hands out the same. */
export function onceFor<Owner extends object, Made>(make: (owner: Owner) => Made): (owner: Owner) => Made {
  const made = new WeakMap<Owner, Made>();
  return (owner) => made.getOrInsertComputed(owner, make);
}
