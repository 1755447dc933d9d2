"""Simulates the throw of a ball with air drag, as an input file describes it."""

import configparser
import math
import sys

settings = configparser.ConfigParser()
settings.read(sys.argv[1])
speed, drag = settings.getfloat("throw", "speed"), settings.getfloat("air", "drag")
angle = math.radians(settings.getfloat("throw", "angle"))

GRAVITY, TIME_STEP = 9.81, 1e-3
position, velocity = 0j, speed * complex(math.cos(angle), math.sin(angle))
while position.imag >= 0:
    velocity -= TIME_STEP * (1j * GRAVITY + drag * abs(velocity) * velocity)
    position += TIME_STEP * velocity

overshoot = position.imag * velocity.real / velocity.imag
print(f"It lands after {position.real - overshoot:.6f} m")
