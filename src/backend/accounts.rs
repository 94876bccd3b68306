//! Where a device's time goes. It is measured on the device itself, and stalls nothing.

use super::device::Device;
use super::ids::{ACCOUNTS, Account};

impl Device {
    /// Charges the time that the device takes over some work to an account.
    pub fn charged_to<T>(&mut self, account: Account, work: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.charge(account);
        let outcome = work(self);
        self.charge(earlier);
        outcome
    }

    /// Returns the account before.
    fn charge(&mut self, account: Account) -> Account {
        if account != self.account {
            self.backend.charge(account as usize);
        }
        std::mem::replace(&mut self.account, account)
    }

    /// Lets the device go on with its work while the host waits for a writer.
    pub fn wait_for<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        self.charged_to(Account::Waiting, |device| {
            device.backend.start_work();
            wait()
        })
    }

    /// Waits for all work, and gives the seconds of each account since the last call.
    pub fn take_accounts(&mut self) -> [f64; ACCOUNTS] {
        self.backend.charge(self.account as usize);
        self.backend.take_accounts()
    }
}
