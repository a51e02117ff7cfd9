// What a view had open, kept with its entry of the history. So Back and a reload return to the same place.

export function enter() {
  history.replaceState(history.state ?? String(Math.random()), "");
}

const all = (entry) => JSON.parse(sessionStorage.getItem(`kept ${entry}`) ?? "{}");

export const kept = (name) => all(history.state)[name];

/** Gives a function that keeps a value with the entry of now, even if it is called after the next has begun. */
export function keeper(name) {
  const entry = history.state;
  return (value) => sessionStorage.setItem(`kept ${entry}`, JSON.stringify({ ...all(entry), [name]: value }));
}
