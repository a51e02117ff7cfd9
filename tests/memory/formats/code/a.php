<?php
function a_php() { // why
  return f("a $b", 'c');
}
