// Lists each text of the page that is outside its card, that needs scrolling, or whose contrast is under 4.5 to 1.
{
  const luminance = color => color.match(/[\d.]+/g).slice(0, 3)
    .map(part => part / 255).map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0);
  const flaws = document.documentElement.scrollWidth > innerWidth ? ['The page scrolls sideways.'] : [];
  const details = document.querySelector('details');
  details.open = true;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode, card = text.parentElement.closest('section, body'), range = new Range();
    range.selectNode(text);
    const box = range.getBoundingClientRect(), frame = card.getBoundingClientRect();
    if (!text.data.trim() || box.width === 0) continue;
    if (box.left < frame.left || box.right > frame.right) flaws.push(`cut off: ${text.data}`);
    const [dark, light] = [getComputedStyle(text.parentElement).color, getComputedStyle(card).backgroundColor].map(luminance).sort();
    if ((light + 0.05) / (dark + 0.05) < 4.5) flaws.push(`faint: ${text.data}`);
  }
  details.open = false;
  flaws;
}
