// Selecting a car picks it out in every chart and list. The page is complete without this.
const followed = new Set();
const everyone = document.getElementById("everyone");

function show() {
  document.body.classList.toggle("following", followed.size > 0);
  everyone.hidden = followed.size === 0;
  for (const element of document.querySelectorAll("[data-car], [data-cars]")) {
    const cars = (element.dataset.car ?? element.dataset.cars).split(" ");
    const on = cars.some((car) => followed.has(car));
    element.classList.toggle("on", on);
    element.querySelector(".tag")?.setAttribute("aria-pressed", on);
    if (on && element.matches(".line")) element.parentNode.append(element);
  }
}

document.addEventListener("click", ({ target }) => {
  const car = target.closest("[data-car]")?.dataset.car;
  if (target === everyone) followed.clear();
  else if (car === undefined) return;
  else if (!followed.delete(car)) followed.add(car);
  show();
});
