"""Writes the robot in the simulators' own formats, MJCF and URDF."""

from collections.abc import Iterable

from autotelic_envs.quadruped.robot import GRAVITY, JOINTS, LEGS, Link, Robot


def mjcf(robot: Robot, step: float) -> str:
    """Return the robot, the ground and the solver's settings, for MuJoCo and Brax."""
    # With two iterations or fewer the robot explodes. Soft contacts allow the long step, and
    # armature of step × damping is implicit damping without a second factorisation.
    # A raised impratio keeps such soft feet from creeping.
    return f"""
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="{step}" gravity="0 0 {-GRAVITY}" iterations="4" ls_iterations="5"
          impratio="3">
    <flag eulerdamp="disable"/>
  </option>
  <default>
    <joint limited="false" armature="{step * robot.damping}"/>
    <geom friction="{robot.friction} 0 0" solref="0.04 1" solimp="0.001 0.95 0.005"/>
    <position kp="{robot.stiffness}" kv="{robot.damping}"
              forcerange="{-robot.torque} {robot.torque}"/>
  </default>
  <worldbody>
    <geom type="plane" size="0 0 1" contype="0" conaffinity="1"/>
    <body name="torso" pos="0 0 {robot.height}">
      <freejoint/>
      <inertial pos="{_text(robot.torso_centre)}" mass="{robot.torso_mass}"
                diaginertia="{_text(robot.torso_inertia)}"/>
      {"".join(_mjcf_leg(robot, name) for name in LEGS)}
    </body>
  </worldbody>
  <actuator>{"".join(f'<position joint="{joint}"/>' for joint in JOINTS)}</actuator>
</mujoco>"""


def _mjcf_leg(robot: Robot, name: str) -> str:
    links = robot.leg(name)
    xml = f"""<geom type="sphere" size="{robot.foot_radius}" pos="{_text(links[-1].span)}"
                    contype="1" conaffinity="0"/>"""
    for link in reversed(links):
        xml = f"""
        <body name="{link.name}" pos="{_text(link.anchor)}">
          <joint name="{link.name}" axis="{_text(link.axis)}"/>
          <inertial pos="{_text(link.centre)}" mass="{robot.link_mass}"
                    diaginertia="{_text([robot.link_inertia] * 3)}"/>
          {xml}
        </body>"""
    return xml


def urdf(robot: Robot) -> str:
    """Return the robot for PyBullet, which can abort the process when it loads MJCF."""
    xml = _urdf_inertial(robot.torso_mass, robot.torso_centre, robot.torso_inertia)
    xml = f'<link name="torso">{xml}</link>'
    for name in LEGS:
        swing, lift, knee = robot.leg(name)
        foot = f"""
        <collision>
          <origin xyz="{_text(knee.span)}"/>
          <geometry><sphere radius="{robot.foot_radius}"/></geometry>
        </collision>"""
        xml += _urdf_link(robot, swing, "torso") + _urdf_link(robot, lift, swing.name)
        xml += _urdf_link(robot, knee, lift.name, foot)
    return f'<robot name="quadruped">{xml}</robot>'


def _urdf_link(robot: Robot, link: Link, parent: str, collision: str = "") -> str:
    return f"""
    <link name="{link.name}">
      {_urdf_inertial(robot.link_mass, link.centre, [robot.link_inertia] * 3)}{collision}
    </link>
    <joint name="{link.name}" type="continuous">
      <parent link="{parent}"/><child link="{link.name}"/>
      <origin xyz="{_text(link.anchor)}"/><axis xyz="{_text(link.axis)}"/>
    </joint>"""


def _urdf_inertial(mass: float, centre: Iterable[float], inertia: Iterable[float]) -> str:
    x, y, z = inertia
    return f"""
      <inertial>
        <origin xyz="{_text(centre)}"/><mass value="{mass}"/>
        <inertia ixx="{x}" iyy="{y}" izz="{z}" ixy="0" ixz="0" iyz="0"/>
      </inertial>"""


def _text(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))
