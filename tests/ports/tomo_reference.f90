! The tracking equations in plain Fortran, with the arguments of gputrack_self. It is the oracle for the library, and
! the baseline for its speed.
subroutine reference_self(direction, nrep, yp, xp, turnnow, n, dphi, denergy, c1, c2, dEbin, dtbin, h, hratio, &
                          omegarev0, phi0, phi12, q, tatturn, VRF1, VRF1dot, VRF2, VRF2dot, xorigin, yat0, p, &
                          dturns, phiwrap, selfvolt, rows, columns, vself)
  implicit none
  integer, intent(in) :: direction, nrep, n, p, dturns, rows, columns
  integer, intent(inout) :: turnnow
  real, intent(inout) :: yp(n), xp(n), dphi(n), denergy(n), selfvolt(n)
  real, intent(in), dimension(0:rows * dturns) :: c1, c2, omegarev0, phi0, tatturn
  real, intent(in) :: dEbin, dtbin, h, hratio, phi12, q, VRF1, VRF1dot, VRF2, VRF2dot, xorigin, yat0, phiwrap
  real, intent(in) :: vself(0:rows - 1, 0:columns - 1)
  integer :: row, repetition

  dphi = (xp + xorigin) * bin_phase() - phi0(turnnow)
  denergy = (yp - yat0) * dEbin
  row = turnnow / dturns
  if (direction <= 0) row = row - 1
  do repetition = 1, nrep
    if (direction > 0) then
      dphi = dphi - c1(turnnow) * denergy
      turnnow = turnnow + 1
      call find_x
      call kick(1.0)
    else
      call kick(-1.0)
      turnnow = turnnow - 1
      dphi = dphi + c1(turnnow) * denergy
      call find_x
    end if
  end do
  yp = denergy / dEbin + yat0

contains

  real function bin_phase()
    bin_phase = h * omegarev0(turnnow) * dtbin
  end function

  subroutine find_x
    real :: k
    k = bin_phase()
    xp = dphi + phi0(turnnow) - xorigin * k
    xp = (xp - phiwrap * floor(xp / phiwrap)) / k
  end subroutine

  subroutine kick(way)
    real, intent(in) :: way
    real :: first, second
    integer :: i
    do i = 1, n
      selfvolt(i) = 0
      if (xp(i) >= 0 .and. xp(i) < columns) selfvolt(i) = vself(row, int(xp(i)))
    end do
    first = VRF1 + VRF1dot * tatturn(turnnow)
    second = VRF2 + VRF2dot * tatturn(turnnow)
    denergy = denergy + way * (q * (first * sin(dphi + phi0(turnnow)) &
                                    + second * sin(hratio * (dphi + phi0(turnnow) - phi12)) + selfvolt) - c2(turnnow))
  end subroutine
end subroutine
