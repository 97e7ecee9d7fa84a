! Lets a Fortran program steer the Dwell experiment that records it.
! Link with -lcollectorAPI. Valid in fixed and in free form.
!
! SPDX-License-Identifier: MIT
! Copyright (c) the Dwell authors. See LICENSE.collectorAPI.
      interface
        subroutine collector_sample(name)
          character(len=*), intent(in) :: name
        end subroutine collector_sample
        subroutine collector_pause()
        end subroutine collector_pause
        subroutine collector_resume()
        end subroutine collector_resume
        subroutine collector_terminate_expt()
        end subroutine collector_terminate_expt
      end interface
